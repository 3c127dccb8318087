/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each object that may read code includes this. The usual helpers would refuse
 * it that, so its calls go to those of code_read.c.
 */
asm(".set memcpy, backstop_unchecked_memcpy");
asm(".set __memcpy, backstop_unchecked_memcpy");
asm(".set memcmp, backstop_unchecked_memcmp");
asm(".set bcmp, backstop_unchecked_memcmp");
asm(".set copy_from_kernel_nofault, backstop_unchecked_copy_nofault");
