# The resource manager: units, groups and how long each is held.
---
# A chain could stay on one port, but takes the four in turn.
name: round-robin-in-a-group
triple: x86_64-linux-gnu
cpu: skylake
iterations: 7
views: [resource-pressure, timeline]
expect:
  pressure.per_iteration[SKLPort6]: 0.29
asm: |
  addq %rax, %rax
---
# The multiplication can only use port 1, which the group then passes over.
name: round-robin-skips-a-port-taken-by-name
triple: x86_64-linux-gnu
cpu: haswell
iterations: 9
views: [resource-pressure, timeline]
expect:
  pressure.by_instruction[1,HWPort0]: 0.44
asm: |
  imulq %rax, %rbx
  addq %rcx, %rdx
  addq %rsi, %rdi
---
# Ports 0 and 6, 1 and 5, and all four.
name: overlapping-groups
triple: x86_64-linux-gnu
cpu: [haswell, alderlake]
iterations: 30
views: [summary, resource-pressure]
asm: |
  shlq $3, %rax
  leaq (%rbx,%rcx), %rdx
  addq %rsi, %rdi
  blsiq %r8, %r9
---
# One instruction uses a port, a group round it and a group round that.
name: narrow-group-is-served-first
triple: x86_64-linux-gnu
cpu: [sandybridge, haswell]
iterations: 30
views: [summary, instruction-info, resource-pressure]
asm: |
  mulq %rcx
  shldq %cl, %rsi, %rdi
  phaddw %xmm0, %xmm1
---
# Ports 2 and 3 are one resource with two units.
name: units-of-one-resource
triple: x86_64-linux-gnu
cpu: sandybridge
iterations: 5
views: [resource-pressure, timeline]
expect:
  pressure.per_iteration[SBPort23.0]: 1.4
asm: |
  movq (%rdi), %rax
  movq 8(%rdi), %rbx
  movq 16(%rdi), %rcx
---
# The divider is busy for many cycles.
name: unpipelined-unit
triple: x86_64-linux-gnu
cpu: [skylake, btver2]
iterations: 3
views: [summary, resource-pressure, timeline]
asm: |
  vdivsd %xmm0, %xmm1, %xmm2
---
# Port 0 is free again in the next cycle, while the divider works on.
name: unit-is-held-longer-than-its-port
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [resource-pressure, timeline]
expect:
  timeline.issued[0,1]: 2
asm: |
  vdivpd %ymm0, %ymm1, %ymm2
  vpmovmskb %xmm3, %eax
---
name: group-is-held-for-several-cycles
triple: x86_64-linux-gnu
cpu: btver2
iterations: 4
views: [summary, resource-pressure, timeline]
expect:
  total_cycles: 11
asm: |
  vorps %ymm0, %ymm1, %ymm2
  vpaddd %xmm0, %xmm1, %xmm3
---
# The instruction names every unit of a group and the group besides, which then blocks as a whole.
name: group-is-reserved
triple: x86_64-linux-gnu
cpu: [btver2, bdver2]
iterations: 4
views: [summary, instruction-info, resource-pressure, timeline]
asm: |
  vblendvps %ymm0, %ymm1, %ymm2, %ymm3
  vcvtps2ph $0, %ymm0, %xmm4
  vmaskmovps %xmm0, %xmm1, (%rdi)
  vpaddd %xmm0, %xmm1, %xmm5
---
# Loads and stores have their own units, and both draw on the three of the load/store unit.
name: super-resource
triple: x86_64-linux-gnu
cpu: znver3
iterations: 20
views: [summary, resource-pressure]
expect:
  total_cycles: 40
asm: |
  movq (%rdi), %rax
  movq 8(%rdi), %rbx
  movq 16(%rdi), %rcx
  movq %rdx, (%rsi)
---
# A third component slows the address down, unless only the linker knows it.
name: variant-class-by-operands
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [instruction-info, resource-pressure]
expect:
  info.latency[0]: 1
  info.latency[1]: 2
  info.latency[2]: 1
asm: |
  leaq (%rax,%rbx), %rcx
  leaq 4(%rax,%rbx), %rdx
  leaq table(%rax,%rbx), %rsi
---
# Each holds many groups for many cycles.
name: microcoded-instructions
triple: x86_64-linux-gnu
cpu: [haswell, sapphirerapids, znver2, slm]
iterations: 6
views: [summary, resource-pressure, dispatch-stats]
asm: |
  divq %rcx
  pcmpestri $0, %xmm0, %xmm1
  rclq %cl, %rbx
  addl %esi, %edi
