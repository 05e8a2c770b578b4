# Register files: renaming, partial writes, idioms and move elimination.
---
# Both instructions write %xmm2, and neither waits for the other.
name: renaming-removes-false-dependencies
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 8
asm: |
  vmulps %xmm0, %xmm1, %xmm2
  vaddps %xmm3, %xmm4, %xmm2
---
name: file-size-flag-stalls-dispatch
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary, dispatch-stats, register-file-stats]
flags: [-register-file-size=3]
expect:
  max_mappings: 3
  stalls.register_file: 36
asm: |
  vmulps %xmm0, %xmm1, %xmm2
  vaddps %xmm3, %xmm4, %xmm5
---
# The multiplication writes three registers; it is let in when the file is empty.
name: file-smaller-than-one-instruction
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, dispatch-stats, register-file-stats, timeline]
flags: [-register-file-size=1]
expect:
  total_cycles: 25
asm: |
  mulq %rcx
---
# Each addition renames its result and the flags.
name: integer-file-runs-out
triple: x86_64-linux-gnu
cpu: btver2
iterations: 4
views: [summary, dispatch-stats, register-file-stats]
expect:
  max_mappings[JIntegerPRF]: 64
  stalls.register_file: 345
asm: |
  fsin
  .rept 20
  addl %eax, %ebx
  addl %eax, %ecx
  .endr
---
name: wide-register-costs-two
triple: x86_64-linux-gnu
cpu: btver2
iterations: 10
views: [register-file-stats]
expect:
  mappings_created[JFpuPRF]: 30
asm: |
  vaddps %ymm0, %ymm1, %ymm2
  vaddps %xmm0, %xmm1, %xmm3
---
# The write of %ax must wait for the rest of %rax.
name: partial-write-merges
triple: x86_64-linux-gnu
cpu: [btver2, znver3]
iterations: 3
views: [summary, timeline]
asm: |
  imulq %rbx, %rax
  movw %cx, %ax
  addq %rax, %rdx
---
# Without a register file in the model, %ax is a register of its own.
name: partial-write-is-renamed-apart
triple: x86_64-linux-gnu
cpu: sandybridge
iterations: 3
views: [summary, timeline]
expect:
  timeline.issued[0,1]: 1
asm: |
  imulq %rbx, %rax
  movw %cx, %ax
  addq %rax, %rdx
---
name: write-of-32-bits-clears-the-rest
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, timeline]
expect:
  timeline.issued[0,2]: 2
asm: |
  imulq %rbx, %rax
  movl %ecx, %eax
  addq %rax, %rdx
---
name: high-and-low-byte
triple: x86_64-linux-gnu
cpu: [haswell, bdver2]
iterations: 3
views: [summary, timeline]
asm: |
  addb %bl, %ah
  addb %cl, %al
  addw %ax, %dx
---
name: vex-write-clears-the-upper-lanes
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [summary, timeline]
expect:
  total_cycles: 80
asm: |
  vdivps %ymm0, %ymm1, %ymm2
  vaddps %xmm3, %xmm4, %xmm2
  vaddps %ymm2, %ymm2, %ymm5
---
name: flags-carry-a-dependency
triple: x86_64-linux-gnu
cpu: btver2
iterations: 50
views: [summary, bottleneck-analysis]
expect:
  total_cycles: 103
asm: |
  adcq %rax, %rbx
  adcq %rcx, %rdx
---
# The xor neither waits for the multiplication nor needs a port.
name: zero-idiom
triple: x86_64-linux-gnu
cpu: [btver2, skylake, znver4]
iterations: 3
views: [summary, instruction-info, timeline]
expect:
  info.latency[1]: 0
asm: |
  imull %eax, %eax
  xorl %eax, %eax
---
name: xor-of-two-registers-is-no-idiom
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, instruction-info, timeline]
expect:
  info.latency[1]: 1
asm: |
  imull %eax, %eax
  xorl %ebx, %eax
---
# All ones, whatever the input: it executes, but does not wait.
name: dependency-breaking
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, resource-pressure, timeline]
expect:
  timeline.issued[0,1]: 2
asm: |
  vpmulld %xmm0, %xmm0, %xmm0
  vpcmpeqd %xmm0, %xmm0, %xmm0
---
# The subtraction ignores %eax, yet needs the carry.
name: dependency-breaking-keeps-the-flags
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 13
asm: |
  imull %ecx, %ecx
  sbbl %eax, %eax
---
name: move-elimination
triple: x86_64-linux-gnu
cpu: znver3
iterations: 3
views: [summary, register-file-stats, timeline]
expect:
  moves_eliminated[Zn3IntegerPRF]: 6
asm: |
  movq %rax, %rbx
  addq %rbx, %rbx
  movq %rbx, %rax
---
name: move-elimination-of-zeros-only
triple: x86_64-linux-gnu
cpu: btver2
iterations: 3
views: [register-file-stats, timeline]
expect:
  optimizable_moves[JFpuPRF]: 6
  moves_eliminated[JFpuPRF]: 3
asm: |
  vxorps %xmm0, %xmm0, %xmm0
  vmovaps %xmm0, %xmm1
  vmovaps %xmm2, %xmm3
---
name: move-elimination-limit-per-cycle
triple: x86_64-linux-gnu
cpu: znver3
iterations: 20
views: [summary, register-file-stats]
flags: [-dispatch=12]
expect:
  max_moves_eliminated_per_cycle[Zn3IntegerPRF]: 6
asm: |
  movq %rax, %rbx
  movq %rax, %rcx
  movq %rax, %rdx
  movq %rax, %rsi
---
name: exchange-is-eliminated
triple: x86_64-linux-gnu
cpu: znver3
iterations: 3
views: [summary, register-file-stats, timeline]
expect:
  total_cycles: 8
asm: |
  imulq %rax, %rax
  xchgq %rax, %rbx
---
# Pushes and pops do not wait for each other's %rsp.
name: stack-engine
triple: x86_64-linux-gnu
cpu: skylake
iterations: 3
views: [summary, timeline]
expect:
  total_cycles: 12
asm: |
  popq %rax
  popq %rbx
  pushq %rcx
---
# With the default file limited too, three files can each stop dispatch.
name: three-limited-files
triple: x86_64-linux-gnu
cpu: btver2
iterations: 20
views: [summary, dispatch-stats, register-file-stats]
flags: [-register-file-size=90]
asm: |
  vsqrtps %ymm0, %ymm1
  .rept 12
  vandps %ymm2, %ymm3, %ymm4
  .endr
  addl %eax, %ebx
