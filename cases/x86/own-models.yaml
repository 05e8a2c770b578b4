# Mechanisms that no built-in model shows plainly. llvm-mca cannot run these.
---
# Ten entries fill behind the chain.
name: small-reorder-buffer
triple: x86_64-linux-gnu
model:
  extends: btver2
  retire_control_unit: {reorder_buffer_size: 10, max_retire_per_cycle: 1}
iterations: 30
views: [summary, dispatch-stats, retire-stats]
expect:
  max_used_rob: 10
  retire.histogram[1]: 30
asm: |
  imull %eax, %eax
---
# Each instruction is dispatched when the one before it retires.
name: reorder-buffer-of-one-entry
triple: x86_64-linux-gnu
model:
  extends: btver2
  retire_control_unit: {reorder_buffer_size: 1}
iterations: 2
views: [summary, retire-stats, timeline]
expect:
  timeline.dispatched[0,1]: 3
  total_cycles: 13
asm: |
  addl %eax, %ebx
  vorps %ymm0, %ymm1, %ymm2
---
# Unknown, so the micro-op buffer's size applies.
name: reorder-buffer-size-of-zero
triple: x86_64-linux-gnu
model:
  extends: btver2
  micro_op_buffer_size: 12
  retire_control_unit: {reorder_buffer_size: 0}
iterations: 30
views: [retire-stats]
expect:
  rob_size: 12
  max_used_rob: 12
asm: |
  imull %eax, %eax
---
# A negative size is unknown too, and a negative width is no limit.
name: negative-sizes
triple: x86_64-linux-gnu
model:
  extends: btver2
  micro_op_buffer_size: 6
  retire_control_unit: {reorder_buffer_size: -1, max_retire_per_cycle: -1}
iterations: 1
views: [retire-stats]
expect:
  rob_size: 6
  retire.histogram[6]: 1
asm: |
  vsqrtps %xmm0, %xmm1
  .rept 5
  nop
  .endr
---
# Ten iterations of 9 cycles, and 3 to start and end.
name: latency-by-pattern
triple: x86_64-linux-gnu
model:
  extends: btver2
  opcodes:
    - {match: ^IMUL32, latency: 9}
iterations: 10
views: [summary, instruction-info]
expect:
  total_cycles: 93
asm: |
  imull %eax, %eax
---
# BufferSize -1: nothing stalls, and the last one passes those that wait.
name: buffer-is-shared
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [dispatch-stats, timeline]
expect:
  timeline.issued[0,3]: 1
asm: |
  imulq %rax, %rax
  notq %rax
  notq %rax
  notq %rbx
---
# BufferSize 0: the resource is held from dispatch, so the next user cannot be dispatched.
name: buffer-of-no-entry
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [dispatch-stats, timeline]
expect:
  timeline.issued[0,1]: 7
  timeline.dispatched[0,2]: 9
asm: |
  imulq %rax, %rax
  negq %rax
  negq %rbx
---
# BufferSize 1: the second is dispatched when the first issues, so they issue in order.
name: buffer-of-one-entry
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [dispatch-stats, timeline]
expect:
  timeline.dispatched[0,2]: 7
  timeline.issued[0,2]: 9
asm: |
  imulq %rax, %rax
  incq %rax
  incq %rbx
---
# BufferSize 2: the second passes the first, and the third waits for its entry.
name: buffer-of-two-entries
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [dispatch-stats, timeline]
expect:
  timeline.issued[0,2]: 1
  timeline.dispatched[0,3]: 1
asm: |
  imulq %rax, %rax
  decq %rax
  decq %rbx
  decq %rcx
---
# The group is held for all three cycles, though it has a second member.
name: group-without-a-buffer
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 2
views: [dispatch-stats, timeline]
expect:
  timeline.dispatched[0,1]: 3
asm: |
  bswapq %rax
  bswapq %rbx
---
# Both members are free after one cycle, but the group is held for three.
name: reserved-group-blocks-its-users
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,1]: 4
asm: |
  xorq %rax, %rbx
  andq %rcx, %rdx
---
# With A and C taken, B alone cannot serve both groups.
name: overlapping-groups-need-two-units
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,2]: 4
asm: |
  addq %rax, %rbx
  subq %rax, %rcx
  orq %rax, %rdx
---
# With C taken, A and B would do. But the check for free units gives B to the first group and
# finds none for the second.
name: overlapping-groups-are-checked-greedily
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,1]: 4
asm: |
  subq %rax, %rcx
  orq %rax, %rdx
---
# With A taken, AB has only B, which BC must leave to it even when it is B's turn.
name: scarcest-group-chooses-first
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,2]: 2
  pressure.by_instruction[2,B]: 1
  pressure.by_instruction[2,C]: 1
asm: |
  addq %rax, %rbx
  orq %rax, %rcx
  orq %rax, %rdx
---
# The two units of one member serve both groups.
name: overlapping-groups-share-a-pair
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,1]: 1
asm: |
  cmpq %rax, %rbx
  movq %rax, %rdx
---
# With one twin taken, the other cannot serve both groups.
name: half-a-pair-is-not-enough
triple: x86_64-linux-gnu
cpu: haswell
model: small-machine.yaml
iterations: 1
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,2]: 3
asm: |
  cmpq %rax, %rbx
  testq %rax, %rax
  movq %rax, %rdx
