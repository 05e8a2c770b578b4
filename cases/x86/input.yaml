# What the assembler reads.
---
name: named-regions
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary]
expect:
  instructions: 10
  region[1].instructions: 20
asm: |
  # LLVM-MCA-BEGIN first
  addl %eax, %eax
  # LLVM-MCA-END
  cpuid
  # LLVM-MCA-BEGIN second
  imull %eax, %eax
  negl %eax
  # LLVM-MCA-END
---
name: overlapping-regions
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary, instruction-info]
expect:
  instructions: 20
  region[1].instructions: 20
asm: |
  # LLVM-MCA-BEGIN a
  addl %eax, %eax
  # LLVM-MCA-BEGIN b
  imull %eax, %eax
  # LLVM-MCA-END a
  negl %eax
  # LLVM-MCA-END b
---
name: region-without-an-end
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary]
expect:
  instructions: 10
asm: |
  cpuid
  # LLVM-MCA-BEGIN
  addl %eax, %eax
---
# The simulation changes and the table does not.
name: latency-instrument
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary, instruction-info]
expect:
  total_cycles: 73
  info.latency[0]: 1
asm: |
  # LLVM-MCA-LATENCY 7
  addl %eax, %eax
---
name: instruments-turned-off
triple: x86_64-linux-gnu
cpu: skylake
iterations: 10
views: [summary]
flags: [-disable-im]
expect:
  total_cycles: 13
asm: |
  # LLVM-MCA-LATENCY 7
  addl %eax, %eax
---
name: intel-syntax
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
asm: |
  .intel_syntax noprefix
  mov rax, qword ptr [rdi + 8*rcx + 16]
  vaddps ymm0, ymm1, ymmword ptr [rip + table]
---
name: intel-syntax-from-the-flag
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
flags: [-x86-asm-syntax=intel]
asm: |
  lea eax, [rbx + 2*rcx]
---
name: printed-in-intel-syntax
triple: x86_64-linux-gnu
cpu: skylake-avx512
iterations: 1
views: [instruction-info]
flags: [-output-asm-variant=1]
asm: |
  vaddps 64(%rdi){1to16}, %zmm1, %zmm2 {%k1} {z}
  fadd %st(2), %st
---
name: macros-and-conditions
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [summary, instruction-info]
expect:
  instructions: 5
asm: |
  .set STRIDE, 4 * 8
  .macro load offset, register
  movq \offset * STRIDE(%rdi), \register
  .endm
  load 1, %rax
  .irp register, %rbx, %rcx
  load 2, \register
  .endr
  .if STRIDE > 16
  .rept 2
  incl %edx
  .endr
  .else
  ud2
  .endif
---
name: prefixes
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
asm: |
  lock xaddl %eax, (%rdi)
  rep movsb
  movq %fs:40, %rax
---
name: upper-case
triple: x86_64-linux-gnu
cpu: skylake
iterations: 1
views: [instruction-info]
asm: |
  ADDQ $0X10, %RAX
---
name: unmodelled-instruction-is-an-error
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [summary]
expect:
  exit_code: 1
asm: |
  vaddps %zmm0, %zmm1, %zmm2
---
name: unmodelled-instruction-is-skipped
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [summary, instruction-info]
flags: [-skip-unsupported-instructions=lack-sched]
expect:
  instructions: 1
asm: |
  vaddps %zmm0, %zmm1, %zmm2
  addl %eax, %eax
---
name: unknown-mnemonic-is-an-error
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [summary]
expect:
  exit_code: 1
asm: |
  addl %eax, %eax
  imlul %eax, %eax
---
name: unknown-mnemonic-is-skipped
triple: x86_64-linux-gnu
cpu: btver2
iterations: 1
views: [summary, instruction-info]
flags: [-skip-unsupported-instructions=parse-failure]
expect:
  instructions: 1
asm: |
  addl %eax, %eax
  imlul %eax, %eax
---
name: 32-bit-mode
triple: i686-linux-gnu
cpu: slm
iterations: 2
views: [summary, instruction-info, timeline]
asm: |
  pushl %ebp
  incl 8(%esp)
  aaa
  popl %ebp
---
name: mach-o-listing
triple: x86_64-apple-macosx
cpu: haswell
iterations: 1
views: [instruction-info]
asm: |
  .section __TEXT,__text,regular,pure_instructions
  .globl _f ## -- Begin function f
  _f:
  movq _g@GOTPCREL(%rip), %rax
  jne LBB0_1
  LBB0_1:
  .subsections_via_symbols
---
name: coff-listing
triple: x86_64-pc-windows-msvc
cpu: haswell
iterations: 1
views: [instruction-info]
asm: |
  .def f
  .scl 2
  .type 32
  .endef
  f:
  .seh_proc f
  subq $40, %rsp
  .seh_stackalloc 40
  .seh_endprologue
  movl "?x@@3HA"(%rip), %eax
  .seh_endproc
