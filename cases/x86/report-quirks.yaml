name: full-tables-repeat-a-member-and-echo-comments
triple: x86_64-linux-gnu
cpu: znver4
views: [instruction-info]
flags: [-instruction-tables=full]
asm: |
  addq (%rdi), %rax // shown
  divq %rcx /* shown */
  nop # not shown
---
name: json-numbers-units-with-raw-bytes-and-resources-with-masks
triple: x86_64-linux-gnu
cpu: bdver2
iterations: 70
views: [summary, bottleneck-analysis, dispatch-stats, timeline]
flags: [-json, -timeline-max-iterations=1, -dispatch=3, -noalias=false]
asm: |
  vdivps %xmm0, %xmm1, %xmm2
  vdivps %xmm0, %xmm1, %xmm3
---
name: in-order-retire-statistics-divide-by-zero
triple: x86_64-linux-gnu
cpu: atom
iterations: 3
views: [retire-stats]
asm: |
  imulq %rax, %rax
---
name: timeline-cut-before-its-first-row
triple: x86_64-linux-gnu
cpu: btver2
iterations: 2
views: [timeline]
flags: [-timeline-max-cycles=3]
asm: |
  imulq %rax, %rax
