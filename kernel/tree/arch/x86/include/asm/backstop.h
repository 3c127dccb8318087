/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Protected code keeps its copy of the return address at A in the word at
 * A + BACKSTOP_SHADOW_DISTANCE. So every stack is laid out like this, from low
 * addresses to high ones:
 *
 *	stack | unmapped | shadow | unmapped
 *
 * The copy follows the stack pointer, so a switch of stacks needs no code.
 */
#ifndef _ASM_X86_BACKSTOP_H
#define _ASM_X86_BACKSTOP_H

#include <asm/page_types.h>

#ifdef CONFIG_BACKSTOP_SHADOWSTACK
/* The compiler has the same number, in Backstop's abi/Kernel.h. */
#define BACKSTOP_SHADOW_DISTANCE	0x5000
/* This much must be reserved above the top of a stack. */
#define BACKSTOP_SHADOW_SPAN		(BACKSTOP_SHADOW_DISTANCE + PAGE_SIZE)
#else
#define BACKSTOP_SHADOW_DISTANCE	0
#define BACKSTOP_SHADOW_SPAN		0
#endif

#endif /* _ASM_X86_BACKSTOP_H */
