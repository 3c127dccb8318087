/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BACKSTOP_TEST_H
#define BACKSTOP_TEST_H

#define pr_fmt(fmt) "backstop_test: " fmt

#include <linux/printk.h>

typedef void (*action_t)(void);

/* Each of these runs an action on one kind of stack, and waits for it. */
int run_in_task(action_t action);
int run_in_irq(action_t action);
int run_in_nmi(action_t action);
int run_in_debug(action_t action);

void overwrite_by_callee(void);
void overwrite_in_leaf(void);
void check_layout(void);

void read_by_load(void);
void read_by_memcpy(void);
void read_by_memmove(void);
void read_by_checksum(void);
void read_by_bit(void);
void read_by_percpu(void);
void read_by_nofault(void);
void read_alias(void);
void read_module(void);
void read_module_alias(void);
void read_module_data(void);
void read_module_orc(void);
void read_module_symbols(void);
void search_memory(void);
void offer_code(void);
void withdraw_code(void);

void show_frames(void);
void reuse_address(void);
void reuse_target(void);
void use_decoy(void);

/* The numbers that follow the context in a request. */
extern unsigned long argument[2];

/* The landing notes that it was reached, and goes on at the true address. */
void landing(void);
extern unsigned long true_return;
extern bool diverted;

#endif /* BACKSTOP_TEST_H */
