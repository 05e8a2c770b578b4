# Operands that are easy to print wrongly.
---
name: descriptor-call-keeps-its-modifier
triple: riscv64
cpu: rocket-rv64
iterations: 1
views: [instruction-info]
asm: |
  jalr t0, 0(a1), %tlsdesc_call(sym)
---
# A conversion that is exact defaults to rne, not to dyn, so dyn is printed and rne is not.
name: rounding-mode-of-an-exact-conversion
triple: riscv64
cpu: syntacore-scr4-rv64
iterations: 1
views: [instruction-info]
asm: |
  fcvt.d.s fs6, ft10, dyn
  fcvt.d.s fs6, ft10, rne
