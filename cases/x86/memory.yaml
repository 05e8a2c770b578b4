# The load/store unit.
---
# By default nothing aliases.
name: load-passes-store
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [summary, timeline]
expect:
  timeline.issued[0,2]: 2
asm: |
  imulq %rax, %rax
  movq %rax, (%rdi)
  movq (%rsi), %rbx
---
name: load-waits-for-store-that-may-alias
triple: x86_64-linux-gnu
cpu: btver2
iterations: 20
views: [summary, bottleneck-analysis, timeline]
flags: [-noalias=false, -timeline-max-iterations=2]
expect:
  timeline.issued[0,2]: 8
  memory_dependencies: 40.94
asm: |
  imulq %rax, %rax
  movq %rax, (%rdi)
  movq (%rsi), %rbx
---
name: stores-stay-in-order
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, timeline]
expect:
  timeline.issued[0,2]: 5
asm: |
  imulq %rax, %rax
  movq %rax, (%rdi)
  movq %rbx, (%rsi)
---
name: store-does-not-pass-load
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, timeline]
expect:
  timeline.issued[0,2]: 4
asm: |
  imulq %rdi, %rdi
  movq (%rdi), %rax
  movq %rbx, (%rsi)
---
name: loads-pass-each-other
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, timeline]
expect:
  timeline.issued[0,2]: 1
asm: |
  imulq %rdi, %rdi
  movq (%rdi), %rax
  movq (%rsi), %rbx
---
name: load-queue-full
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary, dispatch-stats]
flags: [-lqueue=2]
expect:
  stalls.load_queue: 63
asm: |
  movq (%rdi), %rax
  movq 8(%rdi), %rbx
---
name: store-queue-full
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary, dispatch-stats]
flags: [-squeue=1]
expect:
  stalls.store_queue: 57
asm: |
  movq %rax, (%rdi)
  movq %rbx, 8(%rdi)
---
name: queue-sizes-of-the-model
triple: x86_64-linux-gnu
cpu: bdver2
iterations: 4
views: [summary, dispatch-stats, scheduler-stats]
expect:
  scheduler.max_used[PdLoad]: 40
  stalls.load_queue: 189
asm: |
  fsin
  .rept 30
  movq (%rdi), %rax
  .endr
---
name: read-modify-write-takes-both-queues
triple: x86_64-linux-gnu
cpu: haswell
iterations: 6
views: [summary, dispatch-stats, timeline]
flags: [-lqueue=3, -squeue=2, -noalias=false]
expect:
  total_cycles: 45
asm: |
  addq %rax, (%rdi)
---
name: load-fence
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, instruction-info, timeline]
flags: [-show-barriers]
expect:
  timeline.issued[0,2]: 3
asm: |
  movq (%rdi), %rax
  lfence
  movq (%rsi), %rbx
---
name: store-fence
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, instruction-info, timeline]
flags: [-show-barriers]
expect:
  timeline.issued[0,2]: 3
asm: |
  movq %rax, (%rdi)
  sfence
  movq %rbx, (%rsi)
---
name: fence-is-no-barrier-without-post-processing
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, instruction-info, timeline]
flags: [-show-barriers, -disable-cb]
expect:
  timeline.issued[0,2]: 2
asm: |
  movq (%rdi), %rax
  mfence
  movq (%rsi), %rbx
