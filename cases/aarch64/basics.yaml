# The simplest shapes of a loop.
---
# Each addition waits for the one before it.
name: dependency-chain
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 100
views: [summary]
expect:
  total_cycles: 203
asm: |
  fadd d0, d0, d1
---
# An in-order core waits for each load.
name: copy-loop
triple: aarch64-linux-gnu
cpu: cortex-a55
iterations: 10
views: [summary, instruction-info, timeline]
flags: [-timeline-max-iterations=3]
expect:
  total_cycles: 81
asm: |
  .Lloop:
  ldr q0, [x1], #16
  str q0, [x0], #16
  subs x2, x2, #16
  b.ne .Lloop
