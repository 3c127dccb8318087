// SPDX-License-Identifier: GPL-2.0
/*
 * Puts the tables that list places in a module's code where that code is.
 */
#include <linux/backstop.h>
#include <linux/module.h>
#include <linux/set_memory.h>
#include <linux/string.h>

#include "../../../kernel/module/internal.h"

/* WARN_ONCE() writes to this one. */
static const char * const writable_tables[] = { "__bug_table", NULL };

/* ftrace keeps its own copy of __mcount_loc, so that would be no secret here. */
static const char * const constant_tables[] = {
	".altinstructions", ".call_sites", ".cfi_sites", ".ibt_endbr_seal",
	".orc_unwind", ".orc_unwind_ip", ".retpoline_sites", ".return_sites",
	".smp_locks", ".static_call_sites", "__backstop_returns", "__ex_table",
	"__jump_table", "__kcfi_traps", "__patchable_function_entries", NULL,
};

static void lay_out(struct module *mod, struct load_info *info,
		    const char * const *names)
{
	for (unsigned int i = 0; i < info->hdr->e_shnum; i++) {
		Elf_Shdr *section = &info->sechdrs[i];

		if (section->sh_flags & SHF_ALLOC &&
		    match_string(names, -1, info->secstrings + section->sh_name) >= 0)
			section->sh_entsize =
				module_get_offset_and_type(mod, MOD_TABLES, section, i);
	}
}

/* The loader adds the table of symbols to these. */
void backstop_lay_out_tables(struct module *mod, struct load_info *info)
{
	struct module_memory *tables = &mod->mem[MOD_TABLES];

	lay_out(mod, info, writable_tables);
	tables->size = PAGE_ALIGN(tables->size);
	mod->arch.writable_tables_size = tables->size;
	lay_out(mod, info, constant_tables);
}

static int protect_tables(struct notifier_block *self, unsigned long state,
			  void *data)
{
	struct module *mod = data;
	struct module_memory *tables = &mod->mem[MOD_TABLES];
	unsigned int skip = mod->arch.writable_tables_size;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	return notifier_from_errno(set_memory_ro((unsigned long)tables->base + skip,
						 PFN_UP(tables->size - skip)));
}

static int __init backstop_modules_init(void)
{
	/* The notifiers of jump labels and static calls sort their tables. */
	static struct notifier_block last = {
		.notifier_call = protect_tables,
		.priority = INT_MIN,
	};

	return register_module_notifier(&last);
}
early_initcall(backstop_modules_init);
