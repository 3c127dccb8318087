//===- Frames.inc - Unwind rules for two stacks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The canonical frame address (CFA) always lies on the data stack, because glibc
// compares it with the stack pointer of a jmp_buf.
//
//===----------------------------------------------------------------------===//

// DWARF's numbers for the registers, and for the return address.
#define DW_RAX 0
#define DW_RSP 7
#define DW_R11 11
#define DW_R14 14
#define DW_PC 16

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const1s 0x09
#define DW_OP_and 0x1a
#define DW_OP_minus 0x1c
#define DW_OP_plus_uconst 0x23
#define DW_OP_lit0 0x30
#define DW_OP_breg0 0x70

.macro SLOT_OF address, result
  mov \address, \result
  shr \result
  add __backstop_splitstack_origin(%rip), \result
.endm

// The caller's \reg is \bytes below the CFA.
.macro CFI_IS_BELOW_CFA reg, bytes
  .cfi_escape DW_CFA_val_expression, \reg, 2, DW_OP_lit0 + \bytes, DW_OP_minus
.endm

// The caller's \reg is saved there.
.macro CFI_SAVED_BELOW_CFA reg, bytes
  .cfi_escape DW_CFA_expression, \reg, 2, DW_OP_lit0 + \bytes, DW_OP_minus
.endm

.macro CFI_RETURN_ADDRESS_AT reg
  .cfi_escape DW_CFA_expression, DW_PC, 2, DW_OP_breg0 + \reg, 0
.endm

// The caller is protected, and \reg points to the top of its return stack.
.macro CFI_RETURN_STACK_IN reg
  CFI_RETURN_ADDRESS_AT \reg
  .cfi_escape DW_CFA_val_expression, DW_RSP, 2, DW_OP_breg0 + \reg, 8
.endm

// The same, where rsp points to a word that points to that top.
.macro CFI_RETURN_STACK_ANCHORED
  .cfi_escape DW_CFA_expression, DW_PC, 3, DW_OP_breg0 + DW_RSP, 0, DW_OP_deref
  .cfi_escape DW_CFA_val_expression, DW_RSP, 5, DW_OP_breg0 + DW_RSP, 0, \
    DW_OP_deref, DW_OP_plus_uconst, 8
.endm

// The lowest bit of rsp does not count.
.macro CFI_RETURN_ADDRESS_AT_EVEN_RSP
  .cfi_escape DW_CFA_expression, DW_PC, 5, DW_OP_breg0 + DW_RSP, 0, \
    DW_OP_const1s, 0xfe, DW_OP_and
.endm
