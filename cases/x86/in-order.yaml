# Atom, the one in-order x86 model.
---
name: dependency-stalls-everything-behind
triple: x86_64-linux-gnu
cpu: atom
iterations: 2
views: [summary, dispatch-stats, timeline]
expect:
  stalls.register_file: 9
asm: |
  mulps %xmm0, %xmm1
  addps %xmm1, %xmm2
  addl %eax, %ebx
---
name: dual-issue
triple: x86_64-linux-gnu
cpu: atom
iterations: 4
views: [summary, scheduler-stats, resource-pressure, timeline]
expect:
  scheduler.histogram[2]: 4
asm: |
  movl %eax, %ebx
  movl %ecx, %edx
---
name: busy-port-stalls
triple: x86_64-linux-gnu
cpu: atom
iterations: 3
views: [summary, dispatch-stats, resource-pressure, timeline]
expect:
  stalls.group: 17
asm: |
  imull %eax, %ebx
  shll $2, %ecx
---
# The shift is never retired, so the timeline's limit of 80 cycles does not hide its row.
name: forgotten-row-starts-past-the-timeline
triple: x86_64-linux-gnu
cpu: atom
iterations: 1
views: [timeline]
asm: |
  sldtq %r11
  psraw (%r15), %xmm13
  vcomish %xmm20, %xmm27
