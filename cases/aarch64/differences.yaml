# A bug of llvm-mca, kept by default and mended on request.
---
# The zero register in the first line hides the same operand's dependency in the others.
name: zero-register-hides-later-dependencies
triple: aarch64-linux-gnu
cpu: neoverse-v2
views: [summary]
expect:
  total_cycles: {max: 199}
  stderr: -fix-upstream-bugs
asm: |
  bic x7, xzr, x6
  bic x2, x2, x6
  bic x2, x2, x6
---
name: zero-register-with-the-bug-fixed
triple: aarch64-linux-gnu
cpu: neoverse-v2
views: [summary]
flags: [-fix-upstream-bugs]
expect:
  total_cycles: 203
asm: |
  bic x7, xzr, x6
  bic x2, x2, x6
  bic x2, x2, x6
