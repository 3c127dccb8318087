/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slow paths of range checks. Each takes an address in %r10, and changes
 * nothing but that and the flags.
 */
#include <linux/export.h>
#include <linux/linkage.h>

#include <asm/backstop.h>
#include <asm/nospec-branch.h>
#include <asm/percpu.h>
#include <asm/pgtable_types.h>

/* The linker script puts this where the gap below the code starts. */
	.section .backstop.gap, "a"
SYM_DATA(__backstop_code_start, .byte 0)
EXPORT_SYMBOL(__backstop_code_start)

	.section .noinstr.text, "ax"
SYM_FUNC_START(__backstop_check_read)
	/* Nearly all reads that get here are of a module's variables. */
	cmpq	$BACKSTOP_MODULE_DATA - BACKSTOP_REACH, %r10
	jb	.Lbelow_module_data
.Lallow:
	RET
.Lbelow_module_data:
	cmpb	$0, backstop_sealed(%rip)
	je	.Lallow
	cmpq	$__backstop_code_start + BACKSTOP_REACH, %r10
	jb	.Lallow
	cmpq	$__backstop_code_end + BACKSTOP_REACH, %r10
	jb	.Lrefuse
	cmpq	$BACKSTOP_MODULE_CODE - BACKSTOP_REACH, %r10
	jb	.Lallow
.Lrefuse:
	ud1	(%r10), %r10
SYM_FUNC_END(__backstop_check_read)
EXPORT_SYMBOL(__backstop_check_read)

/* No per-CPU variable has an offset anywhere near the limit. */
SYM_FUNC_START(__backstop_check_percpu_read)
	cmpq	__backstop_percpu_limit(%rip), %r10
	jge	.Lrefuse_offset
	RET
.Lrefuse_offset:
#ifdef CONFIG_SMP
	addq	PER_CPU_VAR(this_cpu_off), %r10
#endif
	ud1	(%r10), %r10
SYM_FUNC_END(__backstop_check_percpu_read)
EXPORT_SYMBOL(__backstop_check_percpu_read)
