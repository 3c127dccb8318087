/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each protected object of a module includes this. On a kernel without shadows
 * it would write over whatever lies above the stack. So it imports a symbol
 * that only a kernel with shadows has, and any other refuses to load it.
 */
asm(".globl backstop_shadowstack_v1");
