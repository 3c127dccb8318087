// SPDX-License-Identifier: GPL-2.0
/*
 * Runs an action on each kind of stack that a module can reach. The caller
 * starts one action at a time.
 */
#include "test.h"

#include <linux/cpu.h>
#include <linux/hw_breakpoint.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/smp.h>

#include <asm/apic.h>
#include <asm/nmi.h>

static action_t pending;
static DEFINE_PER_CPU(bool, nmi_expected);
static long watched;

int run_in_task(action_t action)
{
	action();
	return 0;
}

static void on_irq(struct irq_work *work)
{
	pending();
}

int run_in_irq(action_t action)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(on_irq);

	pending = action;
	irq_work_queue(&work);
	irq_work_sync(&work);
	return 0;
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!this_cpu_read(nmi_expected))
		return NMI_DONE;
	pending();
	this_cpu_write(nmi_expected, false);
	return NMI_HANDLED;
}

/* The action runs on every processor in turn, whatever that is doing. */
int run_in_nmi(action_t action)
{
	unsigned int cpu;

	pending = action;
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		bool *expected = per_cpu_ptr(&nmi_expected, cpu);

		/* The handler must see the action once it sees the flag. */
		smp_store_release(expected, true);
		preempt_disable();
		__apic_send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		preempt_enable();
		while (READ_ONCE(*expected))
			cpu_relax();
	}
	cpus_read_unlock();
	return 0;
}

static void on_watchpoint(struct perf_event *event,
			  struct perf_sample_data *data, struct pt_regs *regs)
{
	pending();
}

int run_in_debug(action_t action)
{
	struct perf_event * __percpu *events;
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = sizeof(watched);
	attr.bp_type = HW_BREAKPOINT_W;
	pending = action;
	events = register_wide_hw_breakpoint(&attr, on_watchpoint, NULL);
	if (IS_ERR((void __force *)events))
		return PTR_ERR((void __force *)events);
	WRITE_ONCE(watched, 1);
	unregister_wide_hw_breakpoint(events);
	return 0;
}

static int __init contexts_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}
module_init(contexts_init);

static void __exit contexts_exit(void)
{
	withdraw_code();
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
module_exit(contexts_exit);
