/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each shuffled function has a section with a random name. Debuggers and
 * profilers look for the code of a module in .text.
 */
#ifdef CONFIG_BACKSTOP_DIVERSIFY
SECTIONS {
	.text 0 : { *(.text) *(SORT_BY_NAME(.text.__backstop_shuffled.*)) }
}
#endif
