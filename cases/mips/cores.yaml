# Mips, read through llvm-mc.
---
name: out-of-order
triple: mips-linux-gnu
cpu: p5600
iterations: 10
views: [summary, instruction-info, resource-pressure, timeline]
flags: [-timeline-max-iterations=2]
expect:
  total_cycles: 44
asm: |
  lw $2, 0($4)
  mul $3, $2, $3
  xor $4, $4, $5
  add.d $f0, $f0, $f2
---
name: high-and-low-registers
triple: mips-linux-gnu
cpu: mips32r2
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 29
asm: |
  mult $2, $3
  mflo $2
  mfhi $4
---
name: sixty-four-bits
triple: mips64el-linux-gnuabi64
cpu: i6400
iterations: 3
views: [summary, instruction-info, timeline]
expect:
  total_cycles: 22
asm: |
  ld $2, 0($4)
  dmul $3, $2, $3
  daddiu $4, $4, 8
