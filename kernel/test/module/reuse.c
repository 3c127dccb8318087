// SPDX-License-Identifier: GPL-2.0
/*
 * Gets at addresses of code as an attacker would who cannot read the code: from
 * the stack, and from another build.
 */
#include "test.h"

#include <linux/sched.h>

#include <asm/unwind.h>

/* Prints each caller's true address, and what the usual slot has in its place. */
void show_frames(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state) && !state.regs;
	     unwind_next_frame(&state))
		pr_info("the slot for %ps differs by %016lx\n", (void *)state.ip,
			((unsigned long *)state.sp)[-1] ^ state.ip);
}

static bool reached;

/* Only the table of symbols leads to this. */
void reuse_target(void)
{
	WRITE_ONCE(reached, true);
}

/* The caller gives the distance from this function to the target. */
__nocfi void reuse_address(void)
{
	action_t target = (void *)reuse_address + argument[0];

	target();
	if (READ_ONCE(reached))
		pr_info("the target was reached\n");
}

/* A function with a decoy has two words above its saved frame pointer. */
static noinline void decoy_victim(void)
{
	unsigned long *words = (unsigned long *)__builtin_frame_address(0) + 1;
	unsigned long first = READ_ONCE(words[0]);

	WRITE_ONCE(words[0], READ_ONCE(words[1]));
	WRITE_ONCE(words[1], first);
}

void use_decoy(void)
{
	decoy_victim();
	barrier();
}
