// SPDX-License-Identifier: GPL-2.0
/*
 * Draws the keys of encrypted return addresses, and tells the unwinder where a
 * function keeps its return address. Both use the compiler's table, which
 * Backstop's abi/Kernel.h describes.
 */
#include <linux/backstop.h>
#include <linux/bsearch.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sort.h>
#include <linux/unaligned.h>

#include <asm/sections.h>

#include "code.h"

#define BLANK_KEY	((s32)0x8bac5709)

struct backstop_return {
	/* A distance from this field in the file, and later an address. */
	s32 function;
	u32 size;
	s32 key;
};

static struct backstop_returns kernel_returns __ro_after_init;

static unsigned long start_of(const struct backstop_return *entry)
{
	return (long)entry->function;
}

static int compare_address(const void *address, const void *element)
{
	const struct backstop_return *entry = element;

	if ((unsigned long)address < start_of(entry))
		return -1;
	return (unsigned long)address >= start_of(entry) + entry->size;
}

static int compare_entries(const void *one, const void *other)
{
	return compare_address((void *)start_of(one), other);
}

/* The library's own swaps have range checks. */
static void swap_entries(void *one, void *other, int size)
{
	swap(*(struct backstop_return *)one, *(struct backstop_return *)other);
}

static void sort_table(struct backstop_returns *table, void *entries, size_t size)
{
	struct backstop_return *all = entries;
	size_t count = size / sizeof(*all);

	for (size_t i = 0; i < count; i++)
		all[i].function = (long)offset_to_ptr(&all[i].function);
	sort(all, count, sizeof(*all), compare_entries, swap_entries);
	*table = (struct backstop_returns){ all, count };
}

/* Whether @place is the operand of "xorq $KEY, (%rsp)" or "xorq $KEY, %r11". */
static __always_inline bool holds_blank_key(const u8 *place)
{
	u32 before = get_unaligned((u32 *)place - 1);

	return get_unaligned((s32 *)place) == BLANK_KEY &&
	       (before == 0x24348148 || before >> 8 == 0xf38149);
}

/*
 * The function must be writable, and must not be running. It cannot run while
 * it has only a part of its key either, so the loop calls nothing.
 */
static void draw_key(struct backstop_return *entry)
{
	u8 *start = (u8 *)start_of(entry), *end = start + entry->size;

	entry->key = get_random_u32() | BIT(31);
	for (u8 *place = start + sizeof(u32); place + sizeof(s32) <= end; place++)
		if (holds_blank_key(place))
			put_unaligned(entry->key, (s32 *)place);
}

static void draw_keys(struct backstop_returns *table, void *code, size_t size)
{
	for (size_t i = 0; i < table->count; i++) {
		struct backstop_return *entry = &table->entries[i];

		if (entry->key == BLANK_KEY && start_of(entry) - (unsigned long)code < size)
			draw_key(entry);
	}
}

void __init backstop_sort_returns(void)
{
	sort_table(&kernel_returns, __start_backstop_returns,
		   __stop_backstop_returns - __start_backstop_returns);
}

/*
 * Nothing runs at this point but some __init functions on this processor. So
 * those keep the blank key, until they are freed.
 */
void __init backstop_draw_keys(void)
{
	draw_keys(&kernel_returns, _stext, _etext - _stext);
}

#ifdef CONFIG_MODULES
void backstop_add_returns(struct module *mod, void *entries, size_t size)
{
	sort_table(&mod->arch.returns, entries, size);
	for_class_mod_mem_type(type, text)
		draw_keys(&mod->arch.returns, mod->mem[type].base, mod->mem[type].size);
}
#endif

static const struct backstop_return *find_entry(unsigned long ip)
{
	const struct backstop_returns *table = &kernel_returns;
#ifdef CONFIG_MODULES
	struct module *mod = __module_address(ip);

	if (mod)
		table = &mod->arch.returns;
#endif
	return __inline_bsearch((void *)ip, table->entries, table->count,
				sizeof(*table->entries), compare_address);
}

/**
 * backstop_decrypt() - Undo the encryption of a return address.
 * @ip: A place in the function that is to return.
 * @word: What the function has in the usual slot, encrypted or not.
 *
 * Context: Preemption must be off.
 * Return: The plain address.
 */
unsigned long backstop_decrypt(unsigned long ip, unsigned long word)
{
	const struct backstop_return *entry = (long)word < 0 ? NULL : find_entry(ip);

	return entry ? word ^ (long)entry->key : word;
}

/**
 * backstop_return_address() - Find where a frame returns to.
 * @ip: The place at which the frame's function has stopped.
 * @sp: Its stack pointer there.
 * @slot: The usual slot of its return address.
 * @word: What that slot holds.
 *
 * Context: Preemption must be off.
 * Return: The plain address.
 */
unsigned long backstop_return_address(unsigned long ip, unsigned long sp,
				      unsigned long slot, unsigned long word)
{
	if (IS_ENABLED(CONFIG_BACKSTOP_RETURNS_XOR))
		return backstop_decrypt(ip, word);
	/* A function that has pushed nothing has not moved the address either. */
	if (sp == slot || !find_entry(ip))
		return word;
	return READ_ONCE_NOCHECK(((unsigned long *)slot)[-1]);
}
