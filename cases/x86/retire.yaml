# The retire control unit: the reorder buffer and the retire width.
---
# The addition is done long before the square root, and retires with it.
name: in-program-order
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, timeline]
expect:
  timeline.executed[0,1]: 2
  timeline.retired[0,1]: 20
asm: |
  sqrtsd %xmm0, %xmm1
  addl $1, %eax
---
# Jaguar retires two a cycle, however many are done.
name: width-limits-a-burst
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [retire-stats, timeline]
expect:
  retire.histogram[2]: 4
asm: |
  vsqrtps %xmm0, %xmm1
  nop
  nop
  nop
  nop
  nop
  nop
  nop
---
# The model gives no retire width, so all eight leave together.
name: no-width-means-no-limit
triple: x86_64-linux-gnu
cpu: haswell
iterations: 1
views: [retire-stats, timeline]
expect:
  retire.histogram[8]: 1
asm: |
  vsqrtps %xmm0, %xmm1
  nop
  nop
  nop
  nop
  nop
  nop
  nop
---
# Nothing retires behind the slow head, and the 64 entries fill.
name: full-buffer-stalls-dispatch
triple: x86_64-linux-gnu
cpu: btver2
iterations: 4
views: [summary, dispatch-stats, retire-stats]
expect:
  max_used_rob: 64
  stalls.reorder_buffer: 140
asm: |
  fsin
  .rept 40
  nop
  .endr
---
# The model has no retire control unit, so MicroOpBufferSize is the size.
name: size-from-micro-op-buffer
triple: x86_64-linux-gnu
cpu: sandybridge
iterations: 3
views: [summary, dispatch-stats, retire-stats]
expect:
  rob_size: 168
  max_used_rob: 168
asm: |
  fsin
  .rept 99
  nop
  .endr
---
# Two instructions of two micro-ops take four entries.
name: a-slot-per-micro-op
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [instruction-info, retire-stats]
expect:
  max_used_rob: 4
asm: |
  vaddps %ymm0, %ymm1, %ymm2
  vmulps %ymm0, %ymm1, %ymm3
---
# There is room in the buffer, but not for all of the next instruction.
name: wide-instruction-waits-for-all-its-slots
triple: x86_64-linux-gnu
cpu: btver2
iterations: 6
views: [summary, instruction-info, dispatch-stats, retire-stats, timeline]
expect:
  max_used_rob: 64
  stalls.reorder_buffer: 114
asm: |
  vsqrtpd %ymm0, %ymm1
  bsrq %rax, %rbx
  bsfq %rcx, %rdx
  nop
---
# It has more micro-ops than the buffer has entries, and takes all of them.
# The view counts micro-ops, not entries.
name: instruction-wider-than-the-buffer
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [summary, instruction-info, dispatch-stats, retire-stats]
expect:
  total_cycles: 194
  max_used_rob: 73
asm: |
  addl $1, %ecx
  vzeroall
  addl $1, %edx
---
# Entries of three sizes wrap round the buffer many times, at a different place each time.
name: slots-are-reused-round-the-ring
triple: x86_64-linux-gnu
cpu: btver2
iterations: 300
views: [summary, retire-stats]
expect:
  total_cycles: 11405
  average_used_rob: 62
asm: |
  vdivps %ymm0, %ymm1, %ymm2
  bsrl %eax, %ebx
  nop
  addl %ecx, %edx
  nop
---
# Dispatch is widened, so retirement is the narrowest stage.
name: retire-width-bounds-the-loop
triple: x86_64-linux-gnu
cpu: btver2
iterations: 200
views: [summary, dispatch-stats, retire-stats]
flags: [-dispatch=8]
expect:
  ipc: 1.99
  max_used_rob: 64
asm: |
  xorl %eax, %eax
  xorl %ebx, %ebx
  pxor %xmm0, %xmm0
