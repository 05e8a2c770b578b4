# PowerPC, read through llvm-mc.
---
name: super-resources
triple: powerpc64le-linux-gnu
cpu: [pwr9, pwr10]
iterations: 10
views: [summary, instruction-info, resource-pressure]
asm: |
  lxv 0, 0(3)
  xvmaddadp 1, 0, 2
  mulld 5, 5, 6
  addi 3, 3, 16
  stxv 1, 0(4)
---
name: condition-register
triple: powerpc64le-linux-gnu
cpu: pwr8
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 56
asm: |
  cmpd 3, 4
  isel 3, 3, 4, 0
  divd 5, 3, 6
