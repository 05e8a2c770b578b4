# What the out-of-order AArch64 models add to x86's mechanisms.
---
# The read-advance applies only after another multiply-add.
name: accumulator-forwarding
triple: aarch64-linux-gnu
cpu: neoverse-v2
iterations: 4
views: [summary, instruction-info, timeline]
expect:
  total_cycles: 21
asm: |
  fmla v0.4s, v1.4s, v2.4s
  fmla v0.4s, v3.4s, v4.4s
---
name: no-forwarding-from-another-kind
triple: aarch64-linux-gnu
cpu: neoverse-v2
iterations: 4
views: [summary, timeline]
expect:
  total_cycles: 27
asm: |
  fmla v0.4s, v1.4s, v2.4s
  fabs v0.4s, v0.4s
---
name: write-back-comes-before-the-load
triple: aarch64-linux-gnu
cpu: neoverse-n2
iterations: 4
views: [summary, timeline]
expect:
  total_cycles: 10
asm: |
  ldr x0, [x1], #8
---
name: variant-by-shift
triple: aarch64-linux-gnu
cpu: neoverse-v1
iterations: 1
views: [instruction-info]
expect:
  info.latency[0]: 1
  info.latency[1]: 2
asm: |
  add x0, x1, x2, lsl #2
  add x0, x1, x2, lsl #9
---
name: zero-latency-move
triple: aarch64-linux-gnu
cpu: neoverse-v2
iterations: 3
views: [summary, instruction-info, timeline]
expect:
  info.latency[0]: 0
asm: |
  mov x0, x1
  add x1, x0, #1
---
name: zero-register-carries-no-dependency
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 13
asm: |
  mul xzr, x1, x2
  add x3, xzr, x4
---
name: register-tuples-overlap
triple: aarch64-linux-gnu
cpu: cortex-a57
iterations: 2
views: [summary, instruction-info, timeline]
expect:
  total_cycles: 27
asm: |
  ld2 {v0.4s, v1.4s}, [x0]
  add v2.4s, v1.4s, v1.4s
  st3 {v1.4s, v2.4s, v3.4s}, [x1]
---
name: small-queues
triple: aarch64-linux-gnu
cpu: [exynos-m5, thunderx2t99, tsv110]
iterations: 40
views: [summary, dispatch-stats, scheduler-stats]
asm: |
  fdiv d0, d0, d1
  ldr x2, [x3, x4, lsl #3]
  madd x5, x2, x2, x5
---
name: sve
triple: aarch64-linux-gnu
cpu: [a64fx, neoverse-v1]
iterations: 10
views: [summary, instruction-info, resource-pressure]
asm: |
  ld1w {z0.s}, p0/z, [x0, x2, lsl #2]
  fmla z1.s, p0/m, z0.s, z2.s
  incw x2
  whilelo p0.s, x2, x3
