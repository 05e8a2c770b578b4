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
