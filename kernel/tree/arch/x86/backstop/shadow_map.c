// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each kind of stack its shadow, in the layout of <asm/backstop.h>.
 *
 * Stacks of tasks and of interrupts share one vmalloc area with their shadows.
 * The entry stack and the exception stacks have room for theirs in the CPU
 * entry area. The linker script reserves that of the boot stack, which is
 * needed before any C code has run.
 */
#include <linux/backstop.h>
#include <linux/export.h>
#include <linux/kmemleak.h>
#include <linux/memblock.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/set_memory.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include <asm/backstop.h>
#include <asm/cpu_entry_area.h>

#define STACK_PAGES	(THREAD_SIZE / PAGE_SIZE)

static_assert(IRQ_STACK_SIZE == THREAD_SIZE);
static_assert(EXCEPTION_STKSZ <= THREAD_SIZE);
/* The boot stack has exactly one guard page below its shadow. */
static_assert(THREAD_SIZE + PAGE_SIZE == BACKSTOP_SHADOW_DISTANCE);

/* Protected modules import this; see shadow_import.h. */
const bool backstop_shadowstack_v1 = true;
EXPORT_SYMBOL(backstop_shadowstack_v1);

static void free_stack_pages(struct page **pages, unsigned int count)
{
	while (count--)
		__free_page(pages[count]);
}

/* Fills in all of @pages, or allocates nothing. */
static bool alloc_stack_pages(struct page **pages, unsigned int count, int node)
{
	/* The caller charges a task's pages each time that it reuses them. */
	const gfp_t gfp = GFP_KERNEL | __GFP_ZERO;

	for (unsigned int i = 0; i < count; i++) {
		pages[i] = node == NUMA_NO_NODE ? alloc_page(gfp) :
						  alloc_pages_node(node, gfp, 0);
		if (!pages[i]) {
			free_stack_pages(pages, i);
			return false;
		}
	}
	return true;
}

static int map_at(struct vm_struct *area, unsigned long offset,
		  struct page **pages)
{
	unsigned long start = (unsigned long)area->addr + offset;

	return vm_area_map_pages(area, start, start + THREAD_SIZE, pages);
}

/* The guard above the shadow is the one that ends every vmalloc area. */
static struct vm_struct *map_with_shadow(struct page **stack,
					 struct page **shadow, int node)
{
	struct vm_struct *area;

	area = backstop_get_vm_area(BACKSTOP_SHADOW_DISTANCE + THREAD_SIZE,
				    THREAD_ALIGN, node);
	if (!area)
		return NULL;
	if (map_at(area, 0, stack) ||
	    map_at(area, BACKSTOP_SHADOW_DISTANCE, shadow)) {
		free_vm_area(area);
		return NULL;
	}
	/* A sparse area would read as zeros in /proc/kcore. */
	area->flags = (area->flags & ~VM_SPARSE) | VM_MAP;
	return area;
}

/**
 * backstop_alloc_task_stack() - Allocate a task's stack and its shadow.
 * @node: The preferred node, or NUMA_NO_NODE.
 *
 * The vmalloc area lists the pages of both, and vfree() frees them all.
 *
 * Return: The lowest address of the stack, or NULL.
 */
void *backstop_alloc_task_stack(int node)
{
	const unsigned int count = 2 * STACK_PAGES;
	struct vm_struct *area;
	struct page **pages;

	pages = kmalloc_array_node(count, sizeof(*pages), GFP_KERNEL, node);
	if (!pages)
		return NULL;
	if (!alloc_stack_pages(pages, count, node))
		goto free_array;
	area = map_with_shadow(pages, pages + STACK_PAGES, node);
	if (!area)
		goto free_both;

	area->pages = pages;
	area->nr_pages = count;
	area->flags |= VM_MAP_PUT_PAGES;
	return area->addr;

free_both:
	free_stack_pages(pages, count);
free_array:
	kfree(pages);
	return NULL;
}

/**
 * backstop_map_irq_stack() - Map an interrupt stack for good, with a shadow.
 * @stack: The pages of the stack.
 * @cpu: The processor that will use it.
 *
 * Return: The lowest address of the stack, or NULL.
 */
void *backstop_map_irq_stack(struct page **stack, unsigned int cpu)
{
	struct page *shadow[STACK_PAGES];
	int node = cpu_to_node(cpu);
	struct vm_struct *area;

	if (!alloc_stack_pages(shadow, STACK_PAGES, node))
		return NULL;
	area = map_with_shadow(stack, shadow, node);
	if (!area) {
		free_stack_pages(shadow, STACK_PAGES);
		return NULL;
	}
	return area->addr;
}

/**
 * backstop_map_cea_shadow() - Map the shadow of a stack in a CPU entry area.
 * @stack: The lowest address of the stack.
 * @size: The size of the stack.
 * @cpu: The processor that the area belongs to.
 */
void __init backstop_map_cea_shadow(void *stack, size_t size, unsigned int cpu)
{
	void *memory = memblock_alloc_node(size, PAGE_SIZE,
					   early_cpu_to_node(cpu));

	if (!memory)
		panic("backstop: no memory for the shadows of CPU %u\n", cpu);
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		cea_set_pte(stack + BACKSTOP_SHADOW_DISTANCE + offset,
			    __pa(memory + offset), PAGE_KERNEL);
}

static void __init unmap_guard(void *page)
{
	/* The leak detector would otherwise scan it as part of .data. */
	kmemleak_free_part(page, PAGE_SIZE);
	WARN(set_memory_np_noalias((unsigned long)page, 1),
	     "backstop: the shadow of the boot stack lacks a guard\n");
}

/* The boot stack stays in use, as that of the first processor's idle task. */
static int __init guard_boot_shadow(void)
{
	void *top = (void *)init_stack + THREAD_SIZE;

	unmap_guard(top);
	unmap_guard(top + BACKSTOP_SHADOW_DISTANCE);
	pr_info("backstop: return addresses are checked against shadow stacks\n");
	return 0;
}
early_initcall(guard_boot_shadow);
