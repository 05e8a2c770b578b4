# LMUL and SEW choose the scheduling class of a vector instruction.
---
name: worst-case-without-a-setting
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[0]: 16.00
asm: |
  vadd.vv v8, v8, v16
---
name: lmul-from-comments
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[0]: 1.00
  rthroughput[1]: 8.00
asm: |
  # LLVM-MCA-RISCV-LMUL MF2
  vadd.vv v8, v8, v16
  # LLVM-MCA-RISCV-LMUL M4
  vadd.vv v8, v8, v16
---
name: sew-from-comments
triple: riscv64
cpu: sifive-p670
views: [instruction-info]
expect:
  rthroughput[0]: 51.00
  rthroughput[1]: 72.00
asm: |
  # LLVM-MCA-RISCV-LMUL M1
  # LLVM-MCA-RISCV-SEW E8
  vdiv.vv v8, v8, v16
  # LLVM-MCA-RISCV-SEW E64
  vdiv.vv v8, v8, v16
---
name: from-vsetvli-and-vsetivli
triple: riscv64
cpu: sifive-p670
views: [instruction-info]
expect:
  rthroughput[1]: 50.00
  rthroughput[3]: 296.00
asm: |
  vsetvli zero, a0, e32, m2, ta, ma
  vfdiv.vv v8, v8, v16
  vsetivli zero, 4, e64, m8, ta, ma
  vfdiv.vv v8, v8, v16
---
name: comment-overrides-vsetvli
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[1]: 16.00
  rthroughput[2]: 2.00
asm: |
  vsetvli zero, a0, e32, m8, ta, ma
  vadd.vv v8, v8, v16
  # LLVM-MCA-RISCV-LMUL M1
  vadd.vv v8, v8, v16
---
# Its setting is in a register, so it cannot be known.
name: vsetvl-keeps-the-setting
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[2]: 4.00
asm: |
  vsetvli zero, a0, e32, m2, ta, ma
  vsetvl zero, a0, a1
  vadd.vv v8, v8, v16
---
name: setting-carries-into-a-region
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[0]: 4.00
asm: |
  vsetvli zero, a0, e32, m2, ta, ma
  # LLVM-MCA-BEGIN
  vadd.vv v8, v8, v16
  # LLVM-MCA-END
---
# EMUL is LMUL times EEW over SEW.
name: loads-scale-lmul-by-their-own-width
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
expect:
  rthroughput[1]: 2.00
  rthroughput[2]: 16.00
  rthroughput[3]: 64.00
asm: |
  vsetvli zero, a0, e16, m2, ta, ma
  vle8.v v8, (a1)
  vle64.v v16, (a1)
  vlse32.v v8, (a1), a2
  vlm.v v0, (a1)
---
name: indexed-and-segment-accesses
triple: riscv64
cpu: sifive-p470
views: [instruction-info]
expect:
  rthroughput[1]: 4.00
  rthroughput[3]: 20.00
  rthroughput[4]: 28.00
asm: |
  vsetvli zero, a0, e32, m1, ta, ma
  vluxei32.v v8, (a1), v16
  vsoxei16.v v8, (a1), v16
  vluxseg2ei32.v v8, (a1), v16
  vlseg4e32.v v8, (a1)
---
name: disabled
triple: riscv64
cpu: sifive-x280
views: [instruction-info]
flags: [-disable-im]
expect:
  rthroughput[1]: 16.00
asm: |
  vsetvli zero, a0, e32, m1, ta, ma
  vadd.vv v8, v8, v16
---
name: illegal-pair
triple: riscv64
cpu: sifive-x280
expect:
  exit_code: 1
  stderr: illegal with SEW E64 and LMUL MF8
known_divergence: llvm-mca crashes
asm: |
  vsetvli zero, a0, e64, mf8, ta, ma
  vle8.v v8, (a1)
