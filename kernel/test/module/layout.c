// SPDX-License-Identifier: GPL-2.0
/*
 * Probes the addresses above each stack, and says whether they are a shadow
 * between two guards. It only reads.
 */
#include "test.h"

#include <linux/delay.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include <asm/cpu_entry_area.h>

/* The plain kernel has no header that says this. */
#define DISTANCE	0x5000

static bool is_mapped(void *address)
{
	char byte;

	return !copy_from_kernel_nofault(&byte, address, 1);
}

static void probe(const char *kind, unsigned int cpu, void *stack, size_t size)
{
	bool guarded = true;

	for (size_t at = 0; at <= DISTANCE + size; at += PAGE_SIZE) {
		bool wanted = at < size || (at >= DISTANCE && at < DISTANCE + size);

		guarded &= is_mapped(stack + at) == wanted;
	}
	pr_info("%s stack of CPU %u: %s\n", kind, cpu,
		guarded ? "guarded shadow" : "no guarded shadow");
}

static void note_if_idle(void *stack)
{
	if (is_idle_task(current))
		*(void **)stack = task_stack_page(current);
}

static void *idle_stack_of(unsigned int cpu)
{
	void *stack = NULL;

	while (!stack) {
		msleep(20);
		smp_call_function_single(cpu, note_if_idle, &stack, true);
	}
	return stack;
}

/* The caller has to be bound to the first processor. */
void check_layout(void)
{
	unsigned int cpu;

	probe("task", 0, task_stack_page(current), THREAD_SIZE);
	probe("boot", 0, task_stack_page(&init_task), THREAD_SIZE);
	for_each_online_cpu(cpu) {
		struct cpu_entry_area *area = get_cpu_entry_area(cpu);
		struct cea_exception_stacks *ist = &area->estacks;
		void *irq_top = per_cpu(pcpu_hot.hardirq_stack_ptr, cpu) + 8;

		if (cpu)
			probe("idle", cpu, idle_stack_of(cpu), THREAD_SIZE);
		probe("IRQ", cpu, irq_top - IRQ_STACK_SIZE, IRQ_STACK_SIZE);
		probe("entry", cpu, &area->entry_stack_page, PAGE_SIZE);
		probe("#DF", cpu, ist->DF_stack, EXCEPTION_STKSZ);
		probe("NMI", cpu, ist->NMI_stack, EXCEPTION_STKSZ);
		probe("#DB", cpu, ist->DB_stack, EXCEPTION_STKSZ);
		probe("#MC", cpu, ist->MCE_stack, EXCEPTION_STKSZ);
	}
}
