/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_BACKSTOP_H
#define _ASM_X86_BACKSTOP_H

#include <asm/page_types.h>

/*
 * Protected code keeps its copy of the return address at A in the word at
 * A + BACKSTOP_SHADOW_DISTANCE. So every stack is laid out like this, from low
 * addresses to high ones:
 *
 *	stack | unmapped | shadow | unmapped
 *
 * The copy follows the stack pointer, so a switch of stacks needs no code.
 */
#ifdef CONFIG_BACKSTOP_SHADOWSTACK
/* The compiler has the same number, in Backstop's abi/Kernel.h. */
#define BACKSTOP_SHADOW_DISTANCE	0x5000
/* This much must be reserved above the top of a stack. */
#define BACKSTOP_SHADOW_SPAN		(BACKSTOP_SHADOW_DISTANCE + PAGE_SIZE)
#else
#define BACKSTOP_SHADOW_DISTANCE	0
#define BACKSTOP_SHADOW_SPAN		0
#endif

/*
 * With range checks, code lies above the kernel's data, between unmapped gaps.
 * Tables that list places in the code count as code. From low addresses to high
 * ones, the image and the area for modules hold:
 *
 *	data | bss | gap | code, tables | gap | brk
 *	gap | modules' code and tables | gap | modules' data, generated code
 *
 * A read below the first gap takes one comparison, and any other a call.
 */
#define BACKSTOP_GAP			0x200000
/* The compiler does not check a read this close to one that has passed. */
#define BACKSTOP_REACH			0x100000
#define BACKSTOP_MODULE_CODE		(MODULES_VADDR + BACKSTOP_GAP)
#define BACKSTOP_MODULE_DATA		(MODULES_VADDR + (MODULES_LEN >> 1))

#endif /* _ASM_X86_BACKSTOP_H */
