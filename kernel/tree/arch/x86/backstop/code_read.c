// SPDX-License-Identifier: GPL-2.0
/*
 * Helpers without range checks, for the objects that readers.mk lists. None is
 * exported, and no pointer leads to one.
 */
#include <linux/backstop.h>
#include <linux/uaccess.h>

#include "code.h"

/* Some of the callers are noinstr. */
noinstr void *backstop_unchecked_memcpy(void *to, const void *from, size_t size)
{
	void *start = to;

	asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
	return start;
}

int backstop_unchecked_memcmp(const void *one, const void *other, size_t size)
{
	const u8 *a = one, *b = other;

	for (size_t i = 0; i < size; i++)
		if (a[i] != b[i])
			return a[i] - b[i];
	return 0;
}

long backstop_unchecked_copy_nofault(void *to, const void *from, size_t size)
{
	if (!backstop_hides((unsigned long)from))
		return copy_from_kernel_nofault(to, from, size);

	pagefault_disable();
	for (size_t i = 0; i < size; i++)
		__get_kernel_nofault(to + i, from + i, u8, fault);
	pagefault_enable();
	return 0;
fault:
	pagefault_enable();
	return -EFAULT;
}
