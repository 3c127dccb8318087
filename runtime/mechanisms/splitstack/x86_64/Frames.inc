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
#include "arch/x86_64/TwoStacks.inc"

.macro SLOT_OF address, result
  mov \address, \result
  shr $BACKSTOP_SLOT_SHIFT, \result
  add __backstop_splitstack_origin(%rip), \result
.endm

// Tells the runtime's own unwinder to leave this frame out of a trace.
.macro CFI_BOUNDARY_FRAME
  .cfi_undefined %r11
.endm

// The nongnu libunwind takes the register of a .cfi_register from the frame that
// started the trace, and not from the one that a signal interrupted.
.macro CFI_RETURN_ADDRESS_IN reg
  .cfi_escape DW_CFA_val_expression, DW_PC, 2, DW_OP_breg0 + \reg, 0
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
