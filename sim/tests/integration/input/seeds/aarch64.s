	.arch armv9-a+sve2
	.globl gather
total	.req x9
gather:	adrp	x2, :got:weights
	ldr	x2, [x2, :got_lo12:weights]
	ldr	total, =0x123456789
.L3:	ld1w	{ z0.s }, p0/z, [x0, x3, lsl #2]	// LLVM-MCA-BEGIN
	.rept 2
	fmla	v1.4s, v2.4s, v3.s[1]
	.endr
	ld2	{v4.8h-v5.8h}, [x1], #32
	and	w4, w4, #~0xff
	fmov	d7, #-1.25e+0
	stp	x29, x30, [sp, #-16]!
	mrs	x5, tpidr_el0
	incw	x3, all, mul #2
	ccmp	x3, x6, #4, lt
	b.any	.L3
	ret
