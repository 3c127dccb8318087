/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of CONFIG_BACKSTOP_XOM share these.
 */
#ifndef _X86_BACKSTOP_CODE_H
#define _X86_BACKSTOP_CODE_H

#include <linux/types.h>

/* The linker script sets these among the tables that follow the code. */
extern char __backstop_writable_tables[], __backstop_code_end[];
extern char __start_backstop_returns[], __stop_backstop_returns[];

/* Whether checks can fail yet. */
extern bool backstop_sealed;

void *backstop_unchecked_memcpy(void *to, const void *from, size_t size);
int backstop_unchecked_memcmp(const void *one, const void *other, size_t size);
long backstop_unchecked_copy_nofault(void *to, const void *from, size_t size);

#endif /* _X86_BACKSTOP_CODE_H */
