/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rest of the kernel calls Backstop's defences through these hooks.
 */
#ifndef _LINUX_BACKSTOP_H
#define _LINUX_BACKSTOP_H

#include <linux/types.h>

struct execmem_info;
struct load_info;
struct module;
struct page;
struct pt_regs;
struct vm_struct;

#ifdef CONFIG_BACKSTOP
bool backstop_handle_trap(struct pt_regs *regs);
#else
static inline bool backstop_handle_trap(struct pt_regs *regs) { return false; }
#endif

/* This is in mm/vmalloc.c. It reserves addresses, and maps nothing there. */
struct vm_struct *backstop_get_vm_area(unsigned long size, unsigned long align,
				       int node);

void *backstop_alloc_task_stack(int node);
void *backstop_map_irq_stack(struct page **stack, unsigned int cpu);

#ifdef CONFIG_BACKSTOP_SHADOWSTACK
void backstop_map_cea_shadow(void *stack, size_t size, unsigned int cpu);
#else
static inline void backstop_map_cea_shadow(void *stack, size_t size,
					   unsigned int cpu) { }
#endif

/* Compiled checks use these, as Backstop's abi/Kernel.h describes. */
extern char __backstop_code_start[];
extern long __backstop_percpu_limit;
void __backstop_check_read(void);
void __backstop_check_percpu_read(void);

#ifdef CONFIG_BACKSTOP_XOM
void backstop_clear_free_memory(void);
void backstop_seal_code(void);
bool backstop_hides(unsigned long address);
void backstop_lay_out_tables(struct module *mod, struct load_info *info);
#else
static inline void backstop_clear_free_memory(void) { }
static inline void backstop_seal_code(void) { }
static inline bool backstop_hides(unsigned long address) { return false; }
static inline void backstop_lay_out_tables(struct module *mod,
					   struct load_info *info) { }
#endif

#if defined(CONFIG_BACKSTOP_XOM) && defined(CONFIG_EXECMEM)
void backstop_split_execmem(struct execmem_info *info);
int backstop_unmap_alias(void *start);
void backstop_wipe_code(void *start);
#else
static inline void backstop_split_execmem(struct execmem_info *info) { }
static inline int backstop_unmap_alias(void *start) { return 0; }
static inline void backstop_wipe_code(void *start) { }
#endif

/* The functions of vmlinux or of a module that hide their return addresses. */
struct backstop_returns {
	struct backstop_return *entries;
	size_t count;
};

#ifdef CONFIG_BACKSTOP_RETURNS
void backstop_sort_returns(void);
void backstop_draw_keys(void);
void backstop_add_returns(struct module *mod, void *entries, size_t size);
unsigned long backstop_decrypt(unsigned long ip, unsigned long word);
unsigned long backstop_return_address(unsigned long ip, unsigned long sp,
				      unsigned long slot, unsigned long word);
#else
static inline void backstop_sort_returns(void) { }
static inline void backstop_draw_keys(void) { }
static inline void backstop_add_returns(struct module *mod, void *entries,
					size_t size) { }

static inline unsigned long backstop_decrypt(unsigned long ip, unsigned long word)
{
	return word;
}

static inline unsigned long backstop_return_address(unsigned long ip, unsigned long sp,
						    unsigned long slot, unsigned long word)
{
	return word;
}
#endif

#endif /* _LINUX_BACKSTOP_H */
