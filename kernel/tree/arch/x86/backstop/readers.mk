# SPDX-License-Identifier: GPL-2.0
#
# These objects have to read code, or the tables that are guarded with it. They
# get no range checks, and reader_aliases.h gives them helpers that have none.

# They patch code.
backstop-readers := \
	arch/x86/backstop/returns.o \
	arch/x86/kernel/alternative.o \
	arch/x86/kernel/callthunks.o \
	arch/x86/kernel/ftrace.o \
	arch/x86/kernel/jump_label.o \
	arch/x86/kernel/kprobes/core.o \
	arch/x86/kernel/kprobes/opt.o \
	arch/x86/kernel/machine_kexec_64.o \
	arch/x86/kernel/module.o \
	arch/x86/kernel/static_call.o \
	arch/x86/net/bpf_jit_comp.o \
	kernel/jump_label.o \
	kernel/static_call_inline.o

# They decode the instruction that has trapped.
backstop-readers += \
	arch/x86/backstop/trap.o \
	arch/x86/coco/sev/core.o \
	arch/x86/coco/tdx/tdx.o \
	arch/x86/kernel/cfi.o \
	arch/x86/kernel/cpu/mce/severity.o \
	arch/x86/kernel/traps.o \
	arch/x86/lib/insn.o \
	arch/x86/mm/mmio-mod.o \
	arch/x86/mm/pf_in.o

# They look an address up in a table.
backstop-readers += \
	arch/x86/kernel/unwind_orc.o \
	arch/x86/mm/extable.o \
	kernel/cfi.o \
	kernel/kallsyms.o \
	kernel/module/kallsyms.o \
	lib/bug.o \
	lib/extable.o

# Of these, only the functions in readers.txt do without checks.
backstop-partial-readers := kernel/trace/bpf_trace.o
