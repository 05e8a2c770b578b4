# A scalar and a vector loop, in order and out of order.
---
name: scalar-loop
triple: riscv64
cpu: [sifive-u74, syntacore-scr7, xiangshan-nanhu]
iterations: 3
views: [summary, resource-pressure, timeline]
expect:
  instructions: 18
asm: |
  ld a2, 0(a0)
  addi a0, a0, 8
  mul a2, a2, a3
  add a4, a4, a2
  sd a4, 0(a1)
  bne a0, a5, .Lloop
---
name: vector-loop
triple: riscv64
cpu: [sifive-x280, spacemit-x60, sifive-p670]
views: [summary, instruction-info, resource-pressure]
expect:
  instructions: 900
asm: |
  vsetvli t0, a0, e32, m2, ta, ma
  vle32.v v8, (a1)
  vle32.v v10, (a2)
  vfmacc.vf v10, fa0, v8
  vse32.v v10, (a2)
  sub a0, a0, t0
  sh2add a1, t0, a1
  sh2add a2, t0, a2
  bnez a0, .Lloop
