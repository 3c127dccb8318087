//===- Frames.inc - Unwind rules for two stacks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The canonical frame address (CFA) is always the caller's rsp, whichever stack
// that is on, because some unwinders take no other rule for rsp.
//
//===----------------------------------------------------------------------===//

#include "abi/Mirror.h"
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

.macro SLOT_OF address, result
  mov \address, \result
  shr $BACKSTOP_SLOT_SHIFT, \result
  add __backstop_splitstack_origin(%rip), \result
.endm

// Tells the runtime's own unwinder to leave this frame out of a trace.
.macro CFI_BOUNDARY_FRAME
  .cfi_undefined %r11
.endm

// The caller's r14 is \reg plus \offset, which is below 8192.
.macro CFI_R14_IS reg, offset=0
  .cfi_escape DW_CFA_val_expression, DW_R14, 3, DW_OP_breg0 + \reg, \
    (\offset) & 0x7f | 0x80, (\offset) >> 7
.endm

// The nongnu libunwind takes the register of a .cfi_register from the frame that
// started the trace, and not from the one that a signal interrupted.
.macro CFI_RETURN_ADDRESS_IN reg
  .cfi_escape DW_CFA_val_expression, DW_PC, 2, DW_OP_breg0 + \reg, 0
.endm

// The caller is protected. r14 points to the top of its return stack, but may
// have a tag, and rsp lies \offset below its data.
.macro CFI_TOGGLED offset=0
  .cfi_escape DW_CFA_def_cfa_expression, 8, DW_OP_breg0 + DW_R14, 0, \
    DW_OP_lit0 + BACKSTOP_TAG_BITS, DW_OP_shl, \
    DW_OP_lit0 + BACKSTOP_TAG_BITS, DW_OP_shr, DW_OP_plus_uconst, 8
  CFI_R14_IS DW_RSP, \offset
.endm

// The caller is protected, and both stack pointers are as it left them.
.macro CFI_SPLIT
  .cfi_def_cfa %rsp, 8
  .cfi_restore %r14
.endm

// gdb ends a backtrace where the CFA falls, except in a function of this name.
// A file can have one such stretch of code. If a call returns into it, it must
// reach to the routine's end: gdb finds no function for what follows it, and
// would not recognise the frame there.
.macro BEGIN_STACK_CHANGE
  .type __morestack, @function
__morestack:
.endm

.macro END_STACK_CHANGE
  .size __morestack, . - __morestack
.endm
