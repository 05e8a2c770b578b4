# One block on each model.
---
name: every-model
triple: x86_64-linux-gnu
cpu:
  - alderlake
  - atom
  - bdver2
  - broadwell
  - btver2
  - haswell
  - icelake-server
  - lunarlake
  - sandybridge
  - sapphirerapids
  - skylake
  - skylake-avx512
  - slm
  - znver1
  - znver2
  - znver3
  - znver4
iterations: 40
views: [summary, resource-pressure, all-stats]
asm: |
  movups (%rdi,%rax), %xmm0
  mulps %xmm1, %xmm0
  addps %xmm0, %xmm2
  movaps %xmm2, %xmm3
  movups %xmm3, (%rsi,%rax)
  xorl %ecx, %ecx
  imull %edx, %ecx
  addq $16, %rax
