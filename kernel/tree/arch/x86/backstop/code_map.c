// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the kernel's code unreadable once it has booted. <asm/backstop.h> shows
 * the layout that the linker has made. The checks then stop reads at the code's
 * own addresses, and this file sees to it that the code is nowhere else.
 */
#include <linux/backstop.h>
#include <linux/export.h>
#include <linux/memblock.h>
#include <linux/mm.h>
#include <linux/set_memory.h>

#include <asm/backstop.h>
#include <asm/sections.h>

#include "code.h"

bool backstop_sealed __ro_after_init;
long __backstop_percpu_limit __ro_after_init = LONG_MAX;
EXPORT_SYMBOL(__backstop_percpu_limit);

/* This includes every address at which __backstop_check_read would fail. */
bool backstop_hides(unsigned long address)
{
	if (!backstop_sealed || address < (unsigned long)__backstop_code_start)
		return false;
	return address < (unsigned long)__backstop_code_end + BACKSTOP_GAP ||
	       (address >= MODULES_VADDR && address < BACKSTOP_MODULE_DATA);
}

/* A confidential guest cannot touch memory that it has never used. */
static void __init clear_accepted(phys_addr_t start, phys_addr_t end)
{
	for (phys_addr_t next; start < end; start = next) {
		next = min(PAGE_ALIGN(start + 1), end);
		if (!range_contains_unaccepted_memory(start, 1))
			memset(__va(start), 0, next - start);
	}
}

/*
 * The boot loader and the decompressor leave copies of the image behind, and
 * do not say where.
 */
void __init backstop_clear_free_memory(void)
{
	phys_addr_t start, end;
	u64 i;

	for_each_free_mem_range(i, NUMA_NO_NODE, MEMBLOCK_NONE, &start, &end, NULL)
		clear_accepted(start, end);
}

static void change_pages(int (*change)(unsigned long, int), void *start,
			 void *end)
{
	if (change((unsigned long)start, PFN_UP(end - start)))
		panic("backstop: cannot change the mapping of the kernel's code");
}

static void open_gap(void *start, void *end)
{
	free_init_pages("backstop gap", (unsigned long)start, (unsigned long)end);
	change_pages(set_memory_np_noalias, start, end);
}

void backstop_seal_code(void)
{
	long highest_base = LONG_MIN;
	unsigned int cpu;

	change_pages(set_memory_nx, _text, __backstop_code_start);
	change_pages(set_memory_nx, _etext, __backstop_code_end);
	change_pages(set_memory_ro, _stext, __backstop_writable_tables);
	open_gap(__backstop_code_start, _stext);
	open_gap(__backstop_code_end, __backstop_code_end + BACKSTOP_GAP);
	change_pages(set_memory_np_noalias, lm_alias(_stext),
		     lm_alias(__backstop_code_end));

	for_each_possible_cpu(cpu)
		highest_base = max_t(long, highest_base,
				     (unsigned long)per_cpu_ptr((char __percpu *)NULL, cpu));
	__backstop_percpu_limit = __START_KERNEL_map - highest_base;
	backstop_sealed = true;
	pr_info("backstop: the kernel's code is unreadable\n");
}
