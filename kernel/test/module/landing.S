/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An overwritten return address leads here. The caller then goes on as if
 * nothing had happened, so that a kernel without protection survives the test.
 */
#include <linux/linkage.h>
#include <asm/nospec-branch.h>

	.text
SYM_FUNC_START(landing)
	ENDBR
	movb	$1, diverted(%rip)
	movq	true_return(%rip), %r11
	JMP_NOSPEC r11
SYM_FUNC_END(landing)
