# Dispatch: its width, carry-over, and the queue before it.
---
name: width-of-the-model
triple: x86_64-linux-gnu
cpu: skylake
iterations: 4
views: [summary, dispatch-stats, timeline]
expect:
  dispatch_width: 6
  dispatch.histogram[6]: 2
asm: |
  xorl %eax, %eax
  xorl %ebx, %ebx
  xorl %ecx, %ecx
---
name: width-from-the-flag
triple: x86_64-linux-gnu
cpu: skylake
iterations: 4
views: [summary, dispatch-stats, timeline]
flags: [-dispatch=2]
expect:
  dispatch_width: 2
  dispatch.histogram[2]: 6
asm: |
  xorl %eax, %eax
  xorl %ebx, %ebx
  xorl %ecx, %ecx
---
# The scan is wider than the machine and is dispatched over several cycles.
name: carry-over
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [summary, instruction-info, dispatch-stats, timeline]
expect:
  timeline.dispatched[0,1]: 4
asm: |
  bsrq %rax, %rbx
  addq %rcx, %rdx
---
# Of three micro-ops the last shares its cycle with the next instruction.
name: carry-over-leaves-room-in-its-last-cycle
triple: x86_64-linux-gnu
cpu: haswell
iterations: 3
views: [instruction-info, dispatch-stats, timeline]
flags: [-dispatch=2]
expect:
  timeline.dispatched[0,1]: 1
asm: |
  haddps %xmm0, %xmm1
  addq %rcx, %rdx
---
# Two micro-ops do not fit in the one slot that is left, so it stays empty.
name: micro-ops-are-not-split
triple: x86_64-linux-gnu
cpu: btver2
iterations: 4
views: [summary, dispatch-stats, timeline]
expect:
  dispatch.histogram[1]: 4
asm: |
  addl %eax, %ebx
  vorps %ymm0, %ymm1, %ymm2
---
name: micro-op-queue-limits-dispatch
triple: x86_64-linux-gnu
cpu: skylake
iterations: 50
views: [summary, dispatch-stats]
flags: [-micro-op-queue-size=2]
expect:
  ipc: 1.94
asm: |
  addl $1, %eax
  addl $1, %ebx
  addl $1, %ecx
  addl $1, %edx
---
name: decoder-throughput
triple: x86_64-linux-gnu
cpu: skylake
iterations: 50
views: [summary, dispatch-stats]
flags: [-micro-op-queue-size=8, -decoder-throughput=3]
expect:
  ipc: 2.86
asm: |
  addl $1, %eax
  addl $1, %ebx
  addl $1, %ecx
  addl $1, %edx
---
name: instruction-wider-than-the-micro-op-queue
triple: x86_64-linux-gnu
cpu: haswell
iterations: 4
views: [summary, dispatch-stats, timeline]
flags: [-micro-op-queue-size=2]
expect:
  total_cycles: 23
asm: |
  haddps %xmm0, %xmm1
  addl $1, %eax
