# The in-order pipeline.
---
name: register-stall
triple: aarch64-linux-gnu
cpu: cortex-a53
iterations: 2
views: [summary, dispatch-stats, timeline]
expect:
  stalls.register_file: 8
asm: |
  ldr x0, [x1]
  add x2, x0, #1
  add x3, x4, #1
---
name: resource-stall
triple: aarch64-linux-gnu
cpu: cortex-a55
iterations: 2
views: [summary, dispatch-stats, resource-pressure, timeline]
expect:
  stalls.group: 24
asm: |
  sdiv w0, w1, w2
  sdiv w3, w4, w5
---
# The addition is held back so that it does not finish before the division.
name: results-are-written-in-order
triple: aarch64-linux-gnu
cpu: cortex-a53
iterations: 2
views: [summary, timeline]
expect:
  timeline.dispatched[0,1]: 15
asm: |
  fdiv s0, s1, s2
  add x0, x1, x2
---
# Floating-point results may be late.
name: out-of-order-retire
triple: aarch64-linux-gnu
cpu: cortex-a55
iterations: 2
views: [summary, timeline]
expect:
  timeline.executed[0,0]: 13
  timeline.executed[0,1]: 3
asm: |
  fdiv s0, s1, s2
  add x0, x1, x2
---
# The load has more micro-ops than the core is wide.
name: carry-over
triple: aarch64-linux-gnu
cpu: cortex-a55
iterations: 3
views: [summary, instruction-info, dispatch-stats, scheduler-stats, timeline]
expect:
  total_cycles: 16
asm: |
  ldp x0, x1, [x2], #16
  add x3, x4, x5
---
# A 128-bit operation must begin its group.
name: issue-alone
triple: aarch64-linux-gnu
cpu: cortex-a55
iterations: 3
views: [summary, dispatch-stats, timeline]
expect:
  total_cycles: 10
asm: |
  add x0, x1, x2
  fadd v0.4s, v1.4s, v2.4s
  add x3, x1, x2
---
name: load-waits-for-store-that-may-alias
triple: aarch64-linux-gnu
cpu: cortex-a510
iterations: 3
views: [summary, dispatch-stats, timeline]
flags: [-noalias=false]
expect:
  total_cycles: 10
asm: |
  str x0, [x1]
  ldr x2, [x3]
