// SPDX-License-Identifier: GPL-2.0
/*
 * A planted bug that reads any address, in each of the ways that the kernel has.
 * It only prints what it finds.
 */
#include "test.h"

#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include <asm/checksum.h>

/* The compiler must not know what is read, or how much. */
static void *hide(const void *pointer)
{
	OPTIMIZER_HIDE_VAR(pointer);
	return (void *)pointer;
}

static size_t word_size(void)
{
	return (size_t)hide((void *)sizeof(long));
}

/* The caller gives an address in vmlinux by its distance from kfree(). */
static void *target(void)
{
	return hide((void *)kfree + argument[0]);
}

static void show(unsigned long word)
{
	pr_info("the read has given %016lx\n", word);
}

static noinline void peek(const void *address)
{
	show(READ_ONCE(*(unsigned long *)hide(address)));
}

void read_by_load(void)
{
	peek(target());
}

void read_by_memcpy(void)
{
	unsigned long word = 0;

	show(*(unsigned long *)memcpy(hide(&word), target(), word_size()));
}

void read_by_memmove(void)
{
	unsigned long word = 0;

	show(*(unsigned long *)memmove(hide(&word), target(), word_size()));
}

/* This is inline assembly that has the address in a register. */
void read_by_checksum(void)
{
	show((__force u16)ip_fast_csum(target(), 5));
}

void read_by_bit(void)
{
	show(test_bit((target() - (void *)argument) * BITS_PER_BYTE, argument));
}

void read_by_percpu(void)
{
	unsigned long __percpu *offset;

	guard(preempt)();
	offset = (unsigned long __percpu *)(target() - __my_cpu_offset);
	show(this_cpu_read(*offset));
}

void read_by_nofault(void)
{
	unsigned long word;

	if (get_kernel_nofault(word, (unsigned long *)target()))
		pr_info("the read has failed\n");
	else
		show(word);
}

void read_alias(void)
{
	peek(__va(__pa(target())));
}

void read_module(void)
{
	peek(read_module);
}

void read_module_alias(void)
{
	peek(page_address(vmalloc_to_page(read_module)) + offset_in_page(read_module));
}

void read_module_data(void)
{
	peek(THIS_MODULE->name);
}

void read_module_orc(void)
{
	peek(THIS_MODULE->arch.orc_unwind_ip);
}

void read_module_symbols(void)
{
	peek(THIS_MODULE->core_kallsyms.symtab);
}

/*
 * Counts the pages of the direct map that have a word at an offset. The word is
 * given inverted, so that the request is no copy of it.
 */
void search_memory(void)
{
	unsigned long word, pages = 0;
	void *place;

	for (place = __va(argument[0]); place < high_memory; place += PAGE_SIZE)
		pages += !get_kernel_nofault(word, (unsigned long *)place) &&
			 ~word == argument[1];
	pr_info("the search has found %lu copies\n", pages);
}

/* CONFIG_HARDENED_USERCOPY would notice copy_to_user(), so this goes past it. */
static ssize_t on_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	size = min(size, word_size());
	return size - _copy_to_user(to, hide(kfree), size);
}

static struct dentry *code_file;

void offer_code(void)
{
	static const struct file_operations operations = {
		.owner = THIS_MODULE,
		.read = on_read,
	};

	code_file = debugfs_create_file("backstop_code", 0400, NULL, NULL, &operations);
}

void withdraw_code(void)
{
	debugfs_remove(code_file);
}
