// SPDX-License-Identifier: GPL-2.0
/*
 * Turns each kind of violation into an oops that names it.
 */
#include <linux/backstop.h>
#include <linux/kdebug.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include <asm/insn-eval.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>
#include <asm/text-patching.h>

struct ud1 {
	u8 rex, escape, opcode, modrm, sib;
};

/* Each violation runs a ud1 with 64-bit operands, which tell the kinds apart. */
static bool fetch_ud1(struct ud1 *insn, unsigned long ip)
{
	return !copy_from_kernel_nofault(insn, (void *)ip, sizeof(*insn)) &&
	       (insn->rex & 0xf8) == 0x48 && insn->escape == OPCODE_ESCAPE &&
	       insn->opcode == SECOND_BYTE_OPCODE_UD1;
}

/*
 * A failed check runs "ud1 (%rsp), %REG". The stack pointer is then at the
 * address that was found, and REG holds the one that was expected.
 */
static bool report_mismatch(struct pt_regs *regs, const struct ud1 *insn)
{
	int reg = X86_MODRM_REG(insn->modrm) + (X86_REX_R(insn->rex) ? 8 : 0);
	unsigned long *slot = (unsigned long *)regs->sp;
	unsigned long expected, found;
	struct stack_info info;

	if ((insn->modrm & 0xc7) != 0x04 || insn->sib != 0x24 ||
	    get_kernel_nofault(found, slot))
		return false;
	expected = regs_get_register(regs, pt_regs_offset(regs, reg));

	scoped_guard(preempt)
		pr_emerg("backstop: shadow stack violation in %ps: return address is %pS, expected %pB\n",
			 (void *)regs->ip, (void *)found,
			 (void *)backstop_decrypt(regs->ip, expected));

	/*
	 * The oops can show the true callers once the address is put back. A
	 * stack pointer that has left the stacks is not to be written through.
	 */
	if (!get_stack_info(slot, current, &info, NULL))
		*slot = expected;
	die("shadow stack violation", regs, 0);
	return true;
}

/* A decoy leads to "ud1 (%rax), %rax". */
static bool report_tripwire(struct pt_regs *regs, const struct ud1 *insn)
{
	if (insn->modrm)
		return false;
	pr_emerg("backstop: a decoy return address in %ps was used\n", (void *)regs->ip);
	die("decoy violation", regs, 0);
	return true;
}

/* A slow path in code_check.S runs "ud1 (%r10), %r10". */
static bool report_read(struct pt_regs *regs, const struct ud1 *insn)
{
	if (insn->modrm != 0x12)
		return false;
	pr_emerg("backstop: code read violation in %pB: it would read %pS\n",
		 *(void **)regs->sp, (void *)regs->r10);
	die("code read violation", regs, 0);
	return true;
}

/**
 * backstop_handle_trap() - Oops if an invalid opcode is a violation.
 * @regs: The registers at the invalid opcode.
 *
 * Return: Whether it was one. The call then returns only if a debugger has
 * cancelled the oops.
 */
bool backstop_handle_trap(struct pt_regs *regs)
{
	struct ud1 insn;

	if (user_mode(regs) || !fetch_ud1(&insn, regs->ip))
		return false;
	return (IS_ENABLED(CONFIG_BACKSTOP_SHADOWSTACK) && report_mismatch(regs, &insn)) ||
	       (IS_ENABLED(CONFIG_BACKSTOP_XOM) && report_read(regs, &insn)) ||
	       (IS_ENABLED(CONFIG_BACKSTOP_RETURNS_DECOY) && report_tripwire(regs, &insn));
}

#ifdef CONFIG_BACKSTOP_RETURNS_XOR
/*
 * Nothing checks an encrypted address. But a key turns any plain address of the
 * kernel's into one below 2 GiB, and most other words into no address at all.
 */
static int explain_oops(struct notifier_block *self, unsigned long event, void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;
	u8 opcode;

	if (event != DIE_OOPS || user_mode(regs))
		return NOTIFY_DONE;
	if ((regs->ip >= PAGE_SIZE && regs->ip < SZ_2G) ||
	    (!get_kernel_nofault(opcode, (u8 *)regs->ip) && opcode == RET_INSN_OPCODE))
		pr_emerg("backstop: return address violation: an overwritten return address leads to a fault like this\n");
	return NOTIFY_DONE;
}

static int __init backstop_trap_init(void)
{
	static struct notifier_block block = { .notifier_call = explain_oops };

	return register_die_notifier(&block);
}
early_initcall(backstop_trap_init);
#endif
