	.attribute arch, "rv64gcv_zba"
	.option push
	.option norvc
strip:	lla	a4, limits+16
	li	t0, -0x123456789
	.option pop
1:	auipc	a5, %pcrel_hi(scale)
	fld	fa0, %pcrel_lo(1b)(a5)
.L4:	vsetvli	t1, a0, e32, m2, ta, ma
	vle32.v	v8, (a1), v0.t
# LLVM-MCA-RISCV-LMUL M4
	vfmacc.vf v16, fa0, v8
	.irpc r, 12
	sh2add	a\r, t1, a\r
	.endr
	fcvt.w.d a3, fa0, rtz
	csrr	a6, vlenb
	amoadd.w.aqrl a2, a3, (a4)
	bnez	a0, .L4
	tail	done@plt
