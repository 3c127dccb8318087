/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What Backstop adds to the linker script of vmlinux.
 */
#ifndef _ASM_X86_BACKSTOP_LDS_H
#define _ASM_X86_BACKSTOP_LDS_H

#include <asm/backstop.h>

#ifdef CONFIG_BACKSTOP_DIVERSIFY
/* Each shuffled function has a section with a random name. */
#define BACKSTOP_SHUFFLED_TEXT						\
	__backstop_diversify_start = .;					\
	*(SORT_BY_NAME(.text.__backstop_shuffled.*))			\
	__backstop_diversify_end = .;
#else
#define BACKSTOP_SHUFFLED_TEXT
#endif

#ifdef CONFIG_BACKSTOP_XOM
/* GNU ld needs a first section that names the segment of the constants. */
#define BACKSTOP_IMAGE_START						\
	.backstop.start : AT(ADDR(.backstop.start) - LOAD_OFFSET) {	\
		. = ALIGN(PAGE_SIZE);					\
	} :text								\
	_text = ADDR(.rodata);

/* These tables leave the data, and backstop_code.lds.h has them. */
#undef RO_AFTER_INIT_DATA
#define RO_AFTER_INIT_DATA						\
	. = ALIGN(8);							\
	__start_ro_after_init = .;					\
	*(.data..ro_after_init)						\
	__end_ro_after_init = .;
#undef RO_EXCEPTION_TABLE
#define RO_EXCEPTION_TABLE
#undef KCFI_TRAPS
#define KCFI_TRAPS
#endif

#endif /* _ASM_X86_BACKSTOP_LDS_H */
