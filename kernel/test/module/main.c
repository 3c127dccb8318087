// SPDX-License-Identifier: GPL-2.0
/*
 * A module that corrupts its own return addresses, and reads the kernel's code,
 * on request. It is for a virtual machine only:
 *
 *	echo "ACTION CONTEXT [HEX [HEX]]" > /sys/module/backstop_test/parameters/run
 */
#include "test.h"

#include <linux/module.h>
#include <linux/stacktrace.h>
#include <linux/string.h>

unsigned long argument[2];

static void print_trace(void)
{
	dump_stack();
}

static unsigned long walks;
module_param(walks, ulong, 0444);
MODULE_PARM_DESC(walks, "How often the action walk has found some frames");

/* This is quiet, and calls enough of the kernel to use the shadow. */
static void walk_stack(void)
{
	unsigned long frames[16];

	if (stack_trace_save(frames, ARRAY_SIZE(frames), 0) > 2)
		walks++;
}

static const struct {
	const char *name;
	action_t run;
} actions[] = {
	{ "overwrite", overwrite_by_callee },
	{ "overwrite-leaf", overwrite_in_leaf },
	{ "layout", check_layout },
	{ "load", read_by_load },
	{ "memcpy", read_by_memcpy },
	{ "memmove", read_by_memmove },
	{ "checksum", read_by_checksum },
	{ "bit", read_by_bit },
	{ "percpu", read_by_percpu },
	{ "nofault", read_by_nofault },
	{ "alias", read_alias },
	{ "module-code", read_module },
	{ "module-alias", read_module_alias },
	{ "module-data", read_module_data },
	{ "module-orc", read_module_orc },
	{ "module-symbols", read_module_symbols },
	{ "search", search_memory },
	{ "offer", offer_code },
	{ "frames", show_frames },
	{ "reuse", reuse_address },
	{ "decoy", use_decoy },
	{ "trace", print_trace },
	{ "walk", walk_stack },
};

static const struct {
	const char *name;
	int (*run)(action_t action);
} contexts[] = {
	{ "task", run_in_task },
	{ "irq", run_in_irq },
	{ "nmi", run_in_nmi },
	{ "debug", run_in_debug },
};

/* An action may get its task killed, which must then hold no lock. */
static int run_unlocked(int (*context)(action_t action), action_t action)
{
	int error;

	kernel_param_unlock(THIS_MODULE);
	error = context(action);
	kernel_param_lock(THIS_MODULE);
	return error;
}

static int run(const char *request, const struct kernel_param *param)
{
	char action[16], context[16];

	if (sscanf(request, "%15s %15s %lx %lx", action, context, &argument[0], &argument[1]) < 2)
		return -EINVAL;
	for (size_t a = 0; a < ARRAY_SIZE(actions); a++)
		for (size_t c = 0; c < ARRAY_SIZE(contexts); c++)
			if (!strcmp(action, actions[a].name) &&
			    !strcmp(context, contexts[c].name))
				return run_unlocked(contexts[c].run, actions[a].run);
	return -EINVAL;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);
MODULE_PARM_DESC(run, "An action, and the context to run it in");

MODULE_DESCRIPTION("Tests of Backstop's defences");
MODULE_LICENSE("GPL");
