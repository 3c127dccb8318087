// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the code of modules a guarded range of addresses, and no other. Code
 * that is generated at run time is no secret, and lies among the modules' data.
 */
#include <linux/backstop.h>
#include <linux/execmem.h>
#include <linux/mm.h>
#include <linux/set_memory.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include <asm/backstop.h>
#include <asm/tlbflush.h>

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
