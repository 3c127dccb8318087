/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rest of the kernel calls Backstop's defences through these hooks.
 */
#ifndef _LINUX_BACKSTOP_H
#define _LINUX_BACKSTOP_H

#include <linux/types.h>

struct page;
struct pt_regs;
struct vm_struct;

/* This is in mm/vmalloc.c. It reserves addresses, and maps nothing there. */
struct vm_struct *backstop_get_vm_area(unsigned long size, unsigned long align,
				       int node);

void *backstop_alloc_task_stack(int node);
void *backstop_map_irq_stack(struct page **stack, unsigned int cpu);

#ifdef CONFIG_BACKSTOP_SHADOWSTACK
void backstop_map_cea_shadow(void *stack, size_t size, unsigned int cpu);
bool backstop_handle_trap(struct pt_regs *regs);
#else
static inline void backstop_map_cea_shadow(void *stack, size_t size,
					   unsigned int cpu)
{
}

static inline bool backstop_handle_trap(struct pt_regs *regs)
{
	return false;
}
#endif

#endif /* _LINUX_BACKSTOP_H */
