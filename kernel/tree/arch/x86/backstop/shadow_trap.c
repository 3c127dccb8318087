// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a failed check of a return address into an oops.
 *
 * The check runs "ud1 (%rsp), %REG". The stack pointer is then at the address
 * that was found, and REG holds the one that was expected.
 */
#include <linux/backstop.h>
#include <linux/kdebug.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include <asm/insn-eval.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>

struct check_trap {
	u8 rex, escape, opcode, modrm, sib;
};

/* Returns the number of REG, or -1 if there is no such trap at @ip. */
static int decode_trap(unsigned long ip)
{
	struct check_trap insn;

	if (copy_from_kernel_nofault(&insn, (void *)ip, sizeof(insn)))
		return -1;
	/* The masks leave out the bits that name the register. */
	if ((insn.rex & 0xfb) != 0x48 || insn.escape != OPCODE_ESCAPE ||
	    insn.opcode != SECOND_BYTE_OPCODE_UD1 ||
	    (insn.modrm & 0xc7) != 0x04 || insn.sib != 0x24)
		return -1;
	return X86_MODRM_REG(insn.modrm) + (X86_REX_R(insn.rex) ? 8 : 0);
}

/**
 * backstop_handle_trap() - Oops if an invalid opcode is a failed check.
 * @regs: The registers at the invalid opcode.
 *
 * Return: Whether it was one. The call then returns only if a debugger has
 * cancelled the oops.
 */
bool backstop_handle_trap(struct pt_regs *regs)
{
	unsigned long *slot = (unsigned long *)regs->sp;
	unsigned long expected, found;
	struct stack_info info;
	int reg;

	reg = user_mode(regs) ? -1 : decode_trap(regs->ip);
	if (reg < 0 || get_kernel_nofault(found, slot))
		return false;
	expected = regs_get_register(regs, pt_regs_offset(regs, reg));

	pr_emerg("backstop: shadow stack violation in %ps: return address is %pS, expected %pB\n",
		 (void *)regs->ip, (void *)found, (void *)expected);

	/*
	 * The oops can show the true callers once the address is put back. A
	 * stack pointer that has left the stacks is not to be written through.
	 */
	if (!get_stack_info(slot, current, &info, NULL))
		*slot = expected;
	die("shadow stack violation", regs, 0);
	return true;
}
