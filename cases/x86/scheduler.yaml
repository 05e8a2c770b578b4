# The scheduler: its queues, when an instruction is ready, and which one goes first.
---
# The last one first waits for a producer that has not issued, then for its latency.
name: wait-pending-ready
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [timeline]
expect:
  timeline.issued[0,2]: 5
asm: |
  vmulps %xmm0, %xmm0, %xmm1
  vmulps %xmm1, %xmm1, %xmm2
  vaddps %xmm2, %xmm2, %xmm3
---
name: queue-full-stalls-dispatch
triple: x86_64-linux-gnu
cpu: btver2
iterations: 40
views: [summary, dispatch-stats, scheduler-stats]
expect:
  scheduler.max_used[JFPU01]: 18
  stalls.scheduler: 31
asm: |
  vmulps %xmm0, %xmm0, %xmm0
---
# Dispatch is in order, so the integer queue starves behind the vector one.
name: one-full-queue-blocks-the-others
triple: x86_64-linux-gnu
cpu: btver2
iterations: 40
views: [summary, dispatch-stats, scheduler-stats]
expect:
  scheduler.max_used[JALU01]: 1
asm: |
  vmulps %xmm0, %xmm0, %xmm0
  addl %eax, %ebx
---
# A load with an operation needs two queues, and the smaller fills first.
name: an-entry-in-each-queue
triple: x86_64-linux-gnu
cpu: btver2
iterations: 40
views: [summary, dispatch-stats, scheduler-stats]
expect:
  scheduler.max_used[JLSAGU]: 12
asm: |
  vmulps (%rdi), %xmm0, %xmm0
---
name: unified-queue
triple: x86_64-linux-gnu
cpu: haswell
iterations: 100
views: [summary, dispatch-stats, scheduler-stats]
expect:
  scheduler.max_used[HWPortAny]: 60
asm: |
  imulq %rax, %rax
  vaddps %xmm0, %xmm0, %xmm0
---
name: oldest-goes-first
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [timeline]
expect:
  timeline.issued[0,2]: 3
asm: |
  imulq %rax, %rbx
  imulq %rax, %rcx
  imulq %rax, %rdx
---
# The second multiplication has three users, which outweigh its age.
name: more-users-go-first
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [timeline]
expect:
  timeline.issued[0,0]: 2
  timeline.issued[0,1]: 1
asm: |
  imulq %rax, %rbx
  imulq %rax, %rcx
  leaq (%rcx), %rdx
  leaq (%rcx), %rsi
  leaq (%rcx), %rdi
---
name: younger-passes-a-blocked-one
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [timeline]
expect:
  timeline.issued[0,1]: 20
  timeline.issued[0,2]: 2
asm: |
  vdivps %xmm0, %xmm1, %xmm2
  vdivps %xmm0, %xmm1, %xmm3
  vaddps %xmm0, %xmm1, %xmm4
---
# The register operand is not needed until the load is done.
name: read-advance
triple: x86_64-linux-gnu
cpu: [btver2, skylake]
iterations: 2
views: [summary, timeline]
asm: |
  vmulps %xmm0, %xmm0, %xmm1
  vaddps (%rdi), %xmm1, %xmm0
---
# The advance covers the producer's whole latency.
name: read-advance-issues-in-the-same-cycle
triple: x86_64-linux-gnu
cpu: haswell
iterations: 1
views: [timeline]
expect:
  timeline.issued[0,0]: 1
  timeline.issued[0,1]: 1
asm: |
  addq %rax, %rbx
  addq (%rdi), %rbx
---
name: address-gets-no-read-advance
triple: x86_64-linux-gnu
cpu: haswell
iterations: 1
views: [timeline]
expect:
  timeline.issued[0,1]: 2
asm: |
  addq %rax, %rdi
  addq (%rdi), %rbx
---
# An integer takes six more cycles to reach the vector unit.
name: negative-read-advance
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [summary, timeline]
expect:
  total_cycles: 13
asm: |
  addl %eax, %eax
  vpinsrd $1, %eax, %xmm0, %xmm0
---
name: zero-latency-skips-the-queue
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [scheduler-stats, timeline]
expect:
  timeline.retired[0,0]: 1
asm: |
  vxorps %xmm0, %xmm0, %xmm0
  subl %eax, %eax
---
# The low half of the product comes a cycle before the high half.
name: each-result-has-its-own-latency
triple: x86_64-linux-gnu
cpu: haswell
iterations: 2
views: [summary, timeline]
expect:
  timeline.issued[0,1]: 4
  timeline.issued[0,2]: 5
asm: |
  mulxq %rcx, %rax, %rbx
  leaq (%rax), %rsi
  leaq (%rbx), %rdi
---
name: one-result-wakes-many
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [scheduler-stats, timeline]
expect:
  total_cycles: 14
asm: |
  imulq %rax, %rax
  leaq 1(%rax), %rbx
  leaq 2(%rax), %rcx
  movq (%rax), %rdx
  movq 8(%rax), %rsi
  vmovq %rax, %xmm0
---
name: waits-for-the-later-operand
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [timeline]
expect:
  timeline.issued[0,2]: 22
asm: |
  vsqrtps %xmm0, %xmm1
  vaddps %xmm0, %xmm0, %xmm2
  vaddps %xmm1, %xmm2, %xmm3
---
name: call-latency
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, timeline]
flags: [-call-latency=9]
expect:
  total_cycles: 13
asm: |
  callq f
  addl $1, %eax
---
name: latency-longer-than-any-buffer
triple: x86_64-linux-gnu
cpu: skylake
iterations: 3
views: [summary, retire-stats, scheduler-stats]
expect:
  total_cycles: 15003
asm: |
  # LLVM-MCA-LATENCY 5000
  addq %rax, %rax
