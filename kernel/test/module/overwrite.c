// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that overwrite their own return addresses, and nothing else. The
 * stack protector does not notice that.
 */
#include "test.h"

#include <linux/compiler.h>

unsigned long true_return;
bool diverted;

/* The return address lies just above the saved frame pointer. */
#define return_slot() ((unsigned long *)__builtin_frame_address(0) + 1)

static __always_inline void divert(unsigned long *slot)
{
	true_return = READ_ONCE(*slot);
	WRITE_ONCE(*slot, (unsigned long)landing);
}

static noinline void divert_caller(unsigned long *slot)
{
	divert(slot);
}

/* This function keeps its copy in the shadow. */
static noinline void calling_victim(void)
{
	divert_caller(return_slot());
	barrier();
}

/* This function keeps its copy in a register. */
static noinline void leaf_victim(void)
{
	divert(return_slot());
}

static __always_inline void try_victim(action_t victim)
{
	WRITE_ONCE(diverted, false);
	victim();
	pr_info("the return was %s\n", READ_ONCE(diverted) ? "diverted" : "sound");
}

void overwrite_by_callee(void)
{
	try_victim(calling_victim);
}

void overwrite_in_leaf(void)
{
	try_victim(leaf_victim);
}
