name: load-multiple-costs-by-list
triple: armv8a
cpu: cortex-a57
iterations: 4
asm: |
  ldm r0, {r1, r2}
  ldm r0, {r0, r2}
  ldm r4, {r0, r1, r2, r3, r5, r6, r7}
  vldmia r4, {d0, d1, d2, d3, d4}
---
name: register-offset-costs-by-shift-and-sign
triple: armv8a
cpu: cortex-a57
iterations: 4
asm: |
  ldr r0, [r1, r2]
  ldr r0, [r1, r2, lsl #2]
  ldr r0, [r1, r2, lsl #3]
  ldr r0, [r1, -r2]
---
# The model gives `le` a latency of -2 and a read that is 2 cycles early.
name: negative-latency-meets-early-read
triple: thumbv8.1m.main
cpu: cortex-m85
iterations: 2
asm: |
  loop:
  adds r0, r0, #1
  le lr, loop
