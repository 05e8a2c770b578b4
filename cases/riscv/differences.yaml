# Bugs of llvm-mca, kept by default and mended on request.
---
# LLVM's lexer is one token ahead, and so sees the comment first.
name: vsetvli-overrides-the-next-comment
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  stderr: -fix-upstream-bugs
  rthroughput[1]: 16.00
asm: |
  vsetvli zero, a0, e32, m8, ta, ma
  # LLVM-MCA-RISCV-LMUL M1
  vadd.vv v8, v8, v16
---
name: next-comment-with-the-bug-fixed
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
flags: [-fix-upstream-bugs]
expect:
  rthroughput[1]: 2.00
asm: |
  vsetvli zero, a0, e32, m8, ta, ma
  # LLVM-MCA-RISCV-LMUL M1
  vadd.vv v8, v8, v16
---
# The lui and addi that li stands for have no place in the source.
name: markers-lose-expanded-instructions
triple: riscv64
cpu: sifive-u74
views: [summary, instruction-info]
expect:
  stderr: -fix-upstream-bugs
  instructions: 100
asm: |
  # LLVM-MCA-BEGIN
  li a0, 100000
  add a1, a1, a0
  # LLVM-MCA-END
---
name: expanded-instructions-with-the-bug-fixed
triple: riscv64
cpu: sifive-u74
views: [summary, instruction-info]
flags: [-fix-upstream-bugs]
expect:
  instructions: 300
asm: |
  # LLVM-MCA-BEGIN
  li a0, 100000
  add a1, a1, a0
  # LLVM-MCA-END
