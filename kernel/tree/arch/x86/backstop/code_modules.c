// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the code of modules, and the tables that list places in it, the same
 * protection as the kernel's. Code that is generated at run time is no secret,
 * and lies among the modules' data.
 */
#include <linux/backstop.h>
#include <linux/execmem.h>
#include <linux/module.h>
#include <linux/set_memory.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include <asm/backstop.h>
#include <asm/tlbflush.h>

#include "../../../kernel/module/internal.h"

/* WARN_ONCE() writes to this one. */
static const char * const writable_tables[] = { "__bug_table", NULL };

static const char * const constant_tables[] = {
	".altinstructions", ".call_sites", ".orc_unwind", ".orc_unwind_ip",
	".retpoline_sites", ".return_sites", ".smp_locks", ".static_call_sites",
	"__backstop_returns", "__ex_table", "__jump_table", "__kcfi_traps", NULL,
};

/* Moves all but the modules' code to the upper half of their addresses. */
void __init backstop_split_execmem(struct execmem_info *info)
{
	struct execmem_range *code = &info->ranges[EXECMEM_MODULE_TEXT];
	unsigned long random_offset = code->start - MODULES_VADDR;

	for (int type = 0; type < EXECMEM_TYPE_MAX; type++) {
		if (type == EXECMEM_MODULE_TEXT)
			continue;
		info->ranges[type] = *code;
		info->ranges[type].start = BACKSTOP_MODULE_DATA + random_offset;
	}
	code->start = BACKSTOP_MODULE_CODE + random_offset;
	code->end = BACKSTOP_MODULE_DATA - BACKSTOP_GAP;
}

static struct vm_struct *code_area_at(void *start)
{
	unsigned long address = (unsigned long)start;

	if (address < BACKSTOP_MODULE_CODE || address >= BACKSTOP_MODULE_DATA)
		return NULL;
	return find_vm_area(start);
}

/*
 * Takes a new allocation out of the direct map, if it is for code. vfree()
 * puts it back, as the area has VM_FLUSH_RESET_PERMS.
 */
int backstop_unmap_alias(void *start)
{
	struct vm_struct *area = code_area_at(start);
	int error = 0;

	if (!area)
		return 0;
	for (unsigned int i = 0; i < area->nr_pages && !error; i++)
		error = set_direct_map_invalid_noflush(area->pages[i]);
	flush_tlb_all();
	return error;
}

/* The pages are about to be data, and a module may well be loaded again. */
void backstop_wipe_code(void *start)
{
	struct vm_struct *area = code_area_at(start);

	if (!area ||
	    WARN_ON(set_memory_nx((unsigned long)start, area->nr_pages)) ||
	    WARN_ON(set_memory_rw((unsigned long)start, area->nr_pages)))
		return;
	memset(start, 0, get_vm_area_size(area));
}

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
