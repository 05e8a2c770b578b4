# What the assembler makes of a line before it is scheduled.
---
# The first becomes c.mv, and prints as mv.
name: compression-rewrites-operands
triple: riscv64
cpu: sifive-u74
views: [summary, instruction-info]
expect:
  total_cycles: 103
asm: |
  add a0, zero, a1
  .option norvc
  add a0, zero, a1
---
# Aliases are printed only for the extensions of the CPU.
name: file-enables-more-than-the-cpu
triple: riscv64
cpu: rocket-rv64
views: [instruction-info]
expect:
  latency[1]: 4
asm: |
  .attribute arch, "rv64i2p1_m2p0_d2p2_c2p0"
  addi sp, sp, -48
  mul a0, a0, a1
  fmv.d fa0, fa1
---
name: constants-without-extensions
triple: riscv64
cpu: rocket-rv64
views: [instruction-info]
expect:
  instructions: 1200
asm: |
  li a0, 0x7fffffff
  li a1, 0xffffffff
  li a2, 0x123456789abcdef0
---
name: constants-with-bit-manipulation
triple: riscv64
cpu: sifive-p670
views: [instruction-info]
expect:
  instructions: 1000
asm: |
  li a0, 1 << 40
  li a1, 0xaaaaaaab
  li a2, 0xfffffff5ffffffff
  li a3, 0x2bf52dc9b
---
name: addresses
triple: riscv64
cpu: sifive-u74
views: [instruction-info]
expect:
  instructions: 1200
asm: |
  lla a0, table+16
  .option pic
  la a1, shared
  la.tls.ie a2, local
  fld fa0, .LC0, a5
  sw a0, count, t0
  lui a3, %hi(table)
  lw a3, %lo(table)(a3)
---
name: calls
triple: riscv64
cpu: sifive-u74
views: [summary, instruction-info]
expect:
  total_cycles: 29204
asm: |
  call memcpy@plt
  call t0, __riscv_save_2
  jalr a5
  tail exit
---
name: extensions-fall-back-on-shifts
triple: riscv64
cpu: sifive-u74
views: [instruction-info]
expect:
  instructions: 600
asm: |
  sext.b a0, a0
  zext.w a1, a1
  .option arch, +zba, +zbb
  sext.b a0, a0
  zext.w a1, a1
---
# The hardware has none of these.
name: vector-comparisons
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  instructions: 800
asm: |
  vsetvli zero, a0, e32, m1, ta, mu
  vmsge.vx v1, v2, a0
  vmsgeu.vx v0, v2, a0, v0.t, v3
  vmslt.vi v1, v2, 16
  vmsgeu.vi v1, v2, 0
  vmsgt.vv v1, v2, v3
---
name: gnu-spellings
triple: riscv64
cpu: sifive-u74
views: [instruction-info]
flags: [-print-imm-hex]
expect:
  instructions: 600
asm: |
  add a0,a0,1
  sll a1,a1,0x3
  sgtu a2,a0,a1
  amoadd.w.aqrl zero,a1,0(a0)
  fmv.x.s a0,fa0
  csrrs a0,0x2,zero
---
name: rv32
triple: riscv32
cpu: syntacore-scr4-rv32
views: [summary, instruction-info]
expect:
  total_cycles: 502
asm: |
  li a0, 0xffffffff
  lw a1, 0(a0)
  fld fa0, 8(sp)
  rdcycleh a2
  mul a1, a1, a2
---
name: vendor-extension
triple: riscv64
cpu: andes-ax45
views: [summary, instruction-info]
expect:
  total_cycles: 102
asm: |
  nds.bfoz a0, a1, 15, 8
  nds.lea.w a2, a0, a1
---
name: missing-extension
triple: riscv64
cpu: sifive-u74
expect:
  exit_code: 1
  stderr: "'Zba'"
asm: |
  sh1add a0, a0, a1
