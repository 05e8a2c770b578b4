# llvm-mca 19 crashed on it.
name: thumb-post-increment
triple: thumbv7em-none-eabi
cpu: cortex-m4
expect: {total_cycles: 101}
asm: |
  .syntax unified
  str.w r4, [r2], #8
---
name: classes-without-resources-have-empty-pressure-rows
triple: armv7-linux-gnueabihf
cpu: cortex-a9
flags: [-mattr=+neon]
expect: {total_cycles: 155}
asm: |
  vld1.16 {d20, d21}, [r5]!
  vadd.i16 q11, q10, q12
  vst1.16 {d22, d23}, [r6]!
