# The simplest shapes of a loop.
---
# Each multiplication waits for the one before it.
name: dependency-chain
triple: x86_64-linux-gnu
cpu: [btver2, skylake]
iterations: 100
views: [summary]
expect:
  total_cycles: 303
  ipc: {min: 0.3, max: 0.34}
asm: |
  imull %eax, %eax
---
# Four ALUs take four additions a cycle.
name: independent-instructions
triple: x86_64-linux-gnu
cpu: skylake
iterations: 100
views: [summary, resource-pressure]
expect:
  total_cycles: 103
  ipc: 3.88
asm: |
  addq $1, %rax
  addq $1, %rbx
  addq $1, %rcx
  addq $1, %rdx
---
# Only port 5 shuffles.
name: one-port-limits-throughput
triple: x86_64-linux-gnu
cpu: skylake
iterations: 100
views: [summary, bottleneck-analysis, resource-pressure]
expect:
  total_cycles: 303
  block_rthroughput: 3.0
asm: |
  vpshufd $27, %xmm0, %xmm1
  vpshufd $27, %xmm0, %xmm2
  vpshufd $27, %xmm0, %xmm3
---
# A loop as a compiler writes it.
name: dot-product-loop
triple: x86_64-linux-gnu
cpu: znver4
iterations: 20
views: [all-views]
flags: [-timeline-max-iterations=2]
expect:
  total_cycles: 91
asm: |
  .Lloop:
  vmovups (%rdi,%rax,4), %ymm1
  vfmadd231ps (%rsi,%rax,4), %ymm1, %ymm0
  addq $8, %rax
  cmpq %rdx, %rax
  jb .Lloop
