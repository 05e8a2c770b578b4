# Where mcasim differs from llvm-mca on purpose.
---
name: pop-of-a-segment-register
triple: x86_64-linux-gnu
cpu: skylake
iterations: 2
views: [summary, instruction-info]
known_divergence: llvm-mca crashes
asm: |
  popq %gs
---
name: line-table-directives
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [summary]
expect:
  instructions: 1
known_divergence: llvm-mca refuses a .loc of a file that it was not told of
asm: |
  .loc 1 7 3 view .LVU2
  addl %eax, %eax
---
name: sign-extension-as-gcc-spells-it
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
known_divergence: llvm-mca knows only movsxd
asm: |
  .intel_syntax noprefix
  movsx rax, esi
---
# Its groups of ports can never all be free at once. llvm-mca runs for ever, so it is not asked.
name: model-deadlocks
triple: x86_64-linux-gnu
model:
  extends: sapphirerapids
iterations: 1
expect:
  exit_code: 1
  stderr: waits for the resource SPRPort05
asm: |
  vcvtdq2phx (%r10), %xmm1 {%k2} {z}
