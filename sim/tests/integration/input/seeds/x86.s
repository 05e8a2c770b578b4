	.file 1 "blend.c"
	.set STEP, 4 * (1 << 3)
	.macro lane n:req, op=vaddps
	\op	\n*STEP(%rdi,%rcx,4), %ymm\n, %ymm\n	/* one lane */
	.endm
	.type blend, @function
blend:	movq	%fs:seen@tpoff, %rax; leaq .LC0+8(%rip), %rsi
# LLVM-MCA-BEGIN body
	.loc 1 7 3
1:	.irp i, 0, 1
	lane \i
	.endr
	vfmadd231pd (%rsi){1to8}, %zmm1, %zmm2 {%k1} {z}
	lock xaddl %eax, -4(%rsp)
# LLVM-MCA-LATENCY 9
	fdivr	%st(2), %st
	rep stosb
	jne	1b
# LLVM-MCA-END
	.intel_syntax noprefix
	.ifdef STEP
	movzx	eax, BYTE PTR table[rdi+rcx*2-'a']
	.else
	mov	edi, OFFSET FLAT:.LC1
	.endif
	jmp	qword ptr [rip + next@GOTPCREL]
