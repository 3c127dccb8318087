/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Range checks for assembly. They change the flags and nothing else.
 */
#ifndef _ASM_X86_BACKSTOP_CHECK_H
#define _ASM_X86_BACKSTOP_CHECK_H

/* A copy that goes on from a checked address meets a gap before any code. */
.macro BACKSTOP_CHECK_READ address:req
#ifdef CONFIG_BACKSTOP_XOM
	cmpq	$__backstop_code_start, \address
	jb	.Lbackstop_checked_\@
	pushq	%r10
	movq	\address, %r10
	call	__backstop_check_read
	popq	%r10
.Lbackstop_checked_\@:
#endif
.endm

/* This is for a copy that may start at either end. It also changes %r11. */
.macro BACKSTOP_CHECK_BLOCK start:req size:req
#ifdef CONFIG_BACKSTOP_XOM
	BACKSTOP_CHECK_READ \start
	leaq	(\start, \size), %r11
	BACKSTOP_CHECK_READ %r11
#endif
.endm

#endif /* _ASM_X86_BACKSTOP_CHECK_H */
