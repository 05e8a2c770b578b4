# What the assembler reads.
---
name: aliases-are-printed
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 1
views: [instruction-info]
asm: |
  orr x0, xzr, x1
  ubfm x2, x3, #4, #63
  subs xzr, x0, #1
  csinc w0, wzr, wzr, ne
---
name: relocations
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 1
views: [instruction-info]
asm: |
  adrp x0, table
  add x0, x0, :lo12:table
  ldr x1, [x0, :got_lo12:other]
---
name: markers-in-slash-comments
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 10
views: [summary]
expect:
  instructions: 10
asm: |
  mul x0, x0, x0
  // LLVM-MCA-BEGIN inner
  add x0, x0, #1
  // LLVM-MCA-END
---
name: feature-is-missing
triple: aarch64-linux-gnu
cpu: cortex-a53
iterations: 1
views: [summary]
expect:
  exit_code: 1
asm: |
  sdot v0.4s, v1.16b, v2.16b
---
name: feature-is-added
triple: aarch64-linux-gnu
cpu: cortex-a53
iterations: 1
views: [instruction-info]
flags: [-mattr=+dotprod]
asm: |
  sdot v0.4s, v1.16b, v2.16b
---
name: sme
triple: aarch64-linux-gnu
cpu: apple-m4
iterations: 1
views: [summary]
flags: [-skip-unsupported-instructions=lack-sched]
asm: |
  smstart
  fmopa za0.s, p0/m, p1/m, z0.s, z1.s
  add x0, x0, #1
---
name: mach-o-listing
triple: arm64-apple-macosx
cpu: apple-m1
iterations: 1
views: [instruction-info]
asm: |
  adrp x8, _table@PAGE ; the page
  ldr q0, [x8, _table@PAGEOFF]
  fadd.4s v0, v0, v1
---
name: prefetch-by-number
triple: aarch64-linux-gnu
cpu: neoverse-n1
iterations: 1
views: [instruction-info]
asm: |
  prfm #0, [x1, x2]
  prfm #6, [x1, w2, sxtw #3]
  prfm #22, [x1, x2, lsl #3]
  prfm #24, [x1, x2]
---
name: constants-at-the-ends-of-their-ranges
triple: aarch64-linux-gnu
cpu: neoverse-v2
iterations: 1
views: [instruction-info]
asm: |
  stp x19, x20, [sp, #-264]!
  ldp d8, d9, [x29, #-504]
  sbfiz w3, w11, #28, #4
  ubfm w1, w2, #16, #14
  mov z25.d, p1/z, #-1280
---
# Before Armv8.2 there is no `bfc` to print, and the field's position chooses the alias.
name: bit-field-clears-without-their-alias
triple: aarch64-linux-gnu
cpu: [cortex-a53, cortex-a55]
iterations: 1
views: [instruction-info]
asm: |
  bfc w1, #0, #1
  bfc w1, #3, #7
  bfi w2, wzr, #0, #32
  bfi x3, xzr, #0, #9
  bfxil x4, xzr, #5, #12
