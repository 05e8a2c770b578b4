# Bugs of llvm-mca, kept by default and mended on request.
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
---
# The loaded value is thrown away, yet the base register is renamed twice.
name: discarded-result-takes-a-register
triple: aarch64-linux-gnu
cpu: [neoverse-n1, cortex-a53]
iterations: 4
views: [summary, dispatch-stats, register-file-stats]
flags: [-register-file-size=5]
expect:
  mappings_created: 16
  stderr: -fix-upstream-bugs
asm: |
  ldrb wzr, [x20, #1]!
  ldxp x23, xzr, [x4]
---
name: discarded-result-with-the-bug-fixed
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 4
views: [register-file-stats]
flags: [-fix-upstream-bugs]
expect:
  mappings_created: 8
asm: |
  ldrb wzr, [x20, #1]!
  ldxp x23, xzr, [x4]
