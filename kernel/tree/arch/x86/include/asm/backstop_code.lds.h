/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With range checks, the linker script of vmlinux includes this after the bss,
 * and leaves out its own statements for the same sections. _text is then the
 * start of the image, and _stext that of the code.
 */

	/*
	 * The decompressor moves each segment within one buffer, which is safe
	 * only downwards. So the file has to hold the bss and this gap.
	 */
	. = ALIGN(PAGE_SIZE);
	.backstop.gap : AT(ADDR(.backstop.gap) - LOAD_OFFSET) {
		KEEP(*(.backstop.gap))
		. = ALIGN(. + BACKSTOP_GAP, PMD_SIZE);
	}

	.text : AT(ADDR(.text) - LOAD_OFFSET) {
		_stext = .;
		HEAD_TEXT
		BACKSTOP_SHUFFLED_TEXT
		TEXT_TEXT
		SCHED_TEXT
		LOCK_TEXT
		KPROBES_TEXT
		SOFTIRQENTRY_TEXT
		*(.text..__x86.indirect_thunk)
		*(.text..__x86.return_thunk)
		STATIC_CALL_TEXT

		ALIGN_ENTRY_TEXT_BEGIN
		*(.text..__x86.rethunk_untrain)
		ENTRY_TEXT
#ifdef CONFIG_MITIGATION_SRSO
		/* An assertion in vmlinux.lds.S checks these bits. */
		. = srso_alias_untrain_ret | 0x104104;
		*(.text..__x86.rethunk_safe)
#endif
		ALIGN_ENTRY_TEXT_END
		_etext = .;
	} :code = 0xcccccccc

	ASSERT(startup_64 == _stext, "the EFI stub takes the entry for the start of the code")

	.backstop.tables : AT(ADDR(.backstop.tables) - LOAD_OFFSET) {
		JUMP_TABLE_DATA
		STATIC_CALL_DATA
		. = ALIGN(4);
		BOUNDED_SECTION_BY(__backstop_returns, _backstop_returns)
		BOUNDED_SECTION_BY(.kcfi_traps, ___kcfi_traps)
		BOUNDED_SECTION_POST_LABEL(.smp_locks, __smp_locks, , _end)
	} :tables

	EXCEPTION_TABLE(16)
	ORC_UNWIND_TABLE

	/* This comes late, as its size changes from one link to the next. */
	. = ALIGN(8);
	.kallsyms : AT(ADDR(.kallsyms) - LOAD_OFFSET) {
		*(.kallsyms)
		. = ALIGN(PAGE_SIZE);
		__backstop_writable_tables = .;
	}

	BUG_TABLE

	.backstop.end : AT(ADDR(.backstop.end) - LOAD_OFFSET) {
		. = ALIGN(PAGE_SIZE);
		__backstop_code_end = .;
		. += BACKSTOP_GAP;
	}
