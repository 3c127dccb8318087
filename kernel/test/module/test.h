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

/* The landing notes that it was reached, and goes on at the true address. */
void landing(void);
extern unsigned long true_return;
extern bool diverted;

#endif /* BACKSTOP_TEST_H */
