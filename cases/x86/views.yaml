# Each view and format.
---
name: default-views
triple: x86_64-linux-gnu
cpu: skylake
expect:
  iterations: 100
asm: |
  vmulps (%rdi), %ymm0, %ymm1
  vmovups %ymm1, (%rsi)
  cpuid
---
name: critical-sequence-of-registers
triple: x86_64-linux-gnu
cpu: btver2
iterations: 100
views: [bottleneck-analysis]
expect:
  register_dependencies: 88.89
asm: |
  vmulps %xmm0, %xmm1, %xmm2
  addl %eax, %ebx
  vhaddps %xmm2, %xmm2, %xmm0
---
name: critical-sequence-of-resources
triple: x86_64-linux-gnu
cpu: btver2
iterations: 100
views: [bottleneck-analysis]
expect:
  bottleneck.resource[JFPA]: 88.29
asm: |
  vhaddps %xmm0, %xmm0, %xmm1
  vaddps %xmm2, %xmm2, %xmm3
---
name: no-bottleneck
triple: x86_64-linux-gnu
cpu: skylake
iterations: 100
views: [summary, bottleneck-analysis]
flags: [-dispatch=1]
expect:
  total_cycles: 203
asm: |
  addl $1, %eax
  addl $1, %ebx
---
name: timeline-cut-at-a-cycle
triple: x86_64-linux-gnu
cpu: btver2
iterations: 10
views: [timeline]
flags: [-timeline-max-cycles=25]
asm: |
  imulq %rax, %rax
---
name: timeline-without-a-limit
triple: x86_64-linux-gnu
cpu: btver2
iterations: 6
views: [timeline]
flags: [-timeline-max-cycles=0]
expect:
  timeline.retired[5,0]: 128
asm: |
  vsqrtps %xmm0, %xmm0
---
name: all-statistics
triple: x86_64-linux-gnu
cpu: znver2
iterations: 30
views: [all-stats]
asm: |
  vfmadd231pd (%rdi), %ymm0, %ymm1
  movq %rax, %rbx
  vmovupd %ymm1, (%rsi)
---
# Each port that could take an instruction gets its share.
name: instruction-tables
triple: x86_64-linux-gnu
cpu: haswell
flags: [-instruction-tables]
expect:
  pressure.by_instruction[0,HWPort0]: 0.25
asm: |
  addq %rax, %rbx
  vdivps (%rdi), %ymm0, %ymm1
---
name: instruction-tables-in-full
triple: x86_64-linux-gnu
cpu: skylake-avx512
flags: [-instruction-tables=full]
asm: |
  addq (%rdi), %rbx
  vdivps %zmm2, %zmm0, %zmm1
---
name: json
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [all-views]
flags: [-json]
expect:
  json[/CodeRegions/0/SummaryView/TotalCycles]: 9
asm: |
  imull %eax, %eax
---
name: encodings
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
flags: [-show-encoding]
asm: |
  movabsq $81985529216486895, %rax
  vpaddd 64(%rdi,%rcx,4), %ymm0, %ymm1
---
name: immediates-in-hexadecimal
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
flags: [-print-imm-hex]
asm: |
  addq $-200, 64(%rdi)
  shll $5, %eax
---
# Zn4Int names one unit twice, and the table shows it so.
name: group-with-a-repeated-member
triple: x86_64-linux-gnu
cpu: znver4
flags: [-instruction-tables=full]
asm: |
  addq (%rdi), %rbx
---
# The address needs both %al and %ah, which come in the same cycle.
name: critical-sequence-names-the-first-result
triple: x86_64-linux-gnu
cpu: slm
iterations: 3
views: [bottleneck-analysis]
asm: |
  vcvttpd2udqs (%rax){1to2}, %xmm7
  xorl %r11d, %r11d
  {evex} divb %al
---
# Several instructions wake at once, and the order in which they join the ready queue decides which
# busy ports the search meets.
name: bottleneck-follows-queue-order
triple: x86_64-linux-gnu
cpu: [skylake, znver2, btver2, sandybridge]
iterations: 60
views: [summary, bottleneck-analysis, resource-pressure]
flags: [-noalias=false]
asm: |
  movq    (%rdi), %rax
  imulq   %rax, %rbx
  leaq    8(%rax,%rax,2), %rcx
  shlq    $3, %rdx
  addq    %rax, %rdx
  popcntq %rax, %rsi
  vmovq   %rax, %xmm1
  vpshufb %xmm1, %xmm2, %xmm3
  vhaddps %xmm1, %xmm1, %xmm4
  vmulps  %xmm1, %xmm5, %xmm6
  cmovneq %rsi, %rcx
  movb    %cl, %dh
  movq    %rcx, 8(%r8)
---
name: bottleneck-with-a-full-scheduler
triple: x86_64-linux-gnu
cpu: [haswell, znver4, bdver2, alderlake]
iterations: 80
views: [summary, bottleneck-analysis, resource-pressure]
asm: |
  movq    (%rdi), %rax
  imulq   %rax, %rbx
  imulq   $3, %rax, %r9
  rolq    %cl, %rdx
  addq    %rax, (%rsi)
  vmovq   %rax, %xmm1
  vpshufb %xmm1, %xmm2, %xmm3
  vhaddps %xmm1, %xmm1, %xmm4
  vcvtdq2pd %xmm3, %ymm6
  setne   %cl
  xchgq   %r9, %r10
  vmovups %ymm6, (%r8)
