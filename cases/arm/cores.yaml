# ARM and Thumb, read through llvm-mc.
---
name: out-of-order
triple: armv8-linux-gnueabihf
cpu: cortex-a57
iterations: 10
views: [summary, instruction-info, resource-pressure, timeline]
flags: [-timeline-max-iterations=2]
expect:
  total_cycles: 49
asm: |
  ldr r0, [r1], #4
  mla r2, r0, r3, r2
  vmla.f32 q0, q1, q2
  subs r4, r4, #1
---
name: register-list-picks-the-class
triple: armv8-linux-gnueabihf
cpu: cortex-a57
iterations: 2
views: [instruction-info, timeline]
expect:
  total_cycles: 20
asm: |
  ldm r0, {r1, r2}
  ldm r0, {r0, r1, r2, r3, r4, r5}
  add r6, r5, r5
---
name: optional-flag-write
triple: armv7-linux-gnueabihf
cpu: swift
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 8
asm: |
  adds r0, r0, r1
  add r2, r2, r3
  addeq r4, r4, #1
---
name: in-order-queue
triple: armv7-linux-gnueabihf
cpu: cortex-a9
iterations: 10
views: [summary, dispatch-stats, scheduler-stats, timeline]
flags: [-timeline-max-iterations=3]
expect:
  total_cycles: 45
asm: |
  mul r0, r1, r0
  add r2, r2, r0, lsl #2
  vadd.f64 d0, d0, d1
---
name: thumb-in-order
triple: thumbv7em-none-eabi
cpu: [cortex-m4, cortex-m7]
iterations: 3
views: [summary, instruction-info, timeline]
asm: |
  ldr r0, [r1, #4]
  adds r2, r2, r0
  udiv r3, r2, r4
  str.w r3, [r5], #8
---
name: thumb-vector-beats
triple: thumbv8.1m.main-none-eabi
cpu: [cortex-m55, cortex-m85]
iterations: 3
views: [summary, resource-pressure, timeline]
flags: [-mattr=+mve.fp]
asm: |
  vldrw.u32 q0, [r0], #16
  vmul.f32 q1, q0, q2
  vstrw.32 q1, [r1], #16
