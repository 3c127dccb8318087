//===- TwoStacks.inc - Unwind rules for two stacks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code may keep its return addresses on a stack of their own. One of rsp and r14
// then points to that stack and the other to the data stack.
//
//===----------------------------------------------------------------------===//

#include "abi/SplitStack.h"

// DWARF's numbers for the registers, and for the return address.
#define DW_RAX 0
#define DW_RSP 7
#define DW_R11 11
#define DW_R14 14
#define DW_PC 16

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_const1s 0x09
#define DW_OP_and 0x1a
#define DW_OP_plus_uconst 0x23
#define DW_OP_shl 0x24
#define DW_OP_shr 0x25
#define DW_OP_lit0 0x30
#define DW_OP_breg0 0x70

// The caller's r14 is \reg plus \offset, which is below 8192.
.macro CFI_R14_IS reg, offset=0
  .cfi_escape DW_CFA_val_expression, DW_R14, 3, DW_OP_breg0 + \reg, \
    (\offset) & 0x7f | 0x80, (\offset) >> 7
.endm

// The caller is protected. r14 points to the top of its return stack, but may
// have a tag, and rsp lies \offset below its data.
.macro CFI_TOGGLED offset=0
  .cfi_escape DW_CFA_def_cfa_expression, 8, DW_OP_breg0 + DW_R14, 0, \
    DW_OP_lit0 + BACKSTOP_TAG_BITS, DW_OP_shl, \
    DW_OP_lit0 + BACKSTOP_TAG_BITS, DW_OP_shr, DW_OP_plus_uconst, 8
  CFI_R14_IS DW_RSP, \offset
.endm
