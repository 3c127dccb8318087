// Assembly, which build systems compile with the C compiler and its flags.

	.section .rodata
	.globl	Constant
Constant:
	.long	42
	.section .note.GNU-stack, "", @progbits
