/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each shuffled function has a section with a random name.
 */
#ifdef CONFIG_BACKSTOP_DIVERSIFY
SECTIONS {
	.text.__backstop_shuffled 0 : { *(SORT_BY_NAME(.text.__backstop_shuffled.*)) }
}
#endif
