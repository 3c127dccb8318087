//===- CallBelow.S - Calls from a frame that may hold a stack -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A local array may serve as the stack of a fibre or a signal handler, and then
// its slots hold a return stack. The owner's own is compact, and would run on
// through those slots. These routines continue it below the owner's frame.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"
#include "splitstack/Frames.inc"

// A return stack that ends this close to the slot of r14 is clear of any array
// of 4 KiB.
#define NEAR 1984
// From that slot to the word which leaves the callee its usual room.
#define ANCHOR 20

  .hidden __backstop_splitstack_origin, __backstop_splitstack_call_keeping_r10

.macro CALL_BELOW name, target
BACKSTOP_FUNCTION \name
  // A CFA of its own, as in Boundary.S.
  .cfi_def_cfa %r14, 4
  CFI_RETURN_STACK_IN DW_RSP
  CFI_IS_BELOW_CFA DW_R14, 4
  mov %rax, -16(%r14)
  SLOT_OF %r14, %rax
  add $NEAR, %rax
  cmp %rax, %rsp
  jae 1f
  mov -16(%r14), %rax
  jmp \target
1:
  sub $NEAR - ANCHOR, %rax
  xchg %rax, %rsp
  CFI_RETURN_STACK_IN DW_RAX
  mov %rax, (%rsp)
  CFI_RETURN_STACK_ANCHORED
  mov -16(%r14), %rax
  call \target
  .globl \name\()_return
  .hidden \name\()_return
\name\()_return:
  mov (%rsp), %rsp
  CFI_RETURN_STACK_IN DW_RSP
  ret
BACKSTOP_END \name
.endm

// r11 is a split entry.
CALL_BELOW __backstop_splitstack_call_entry_below, *%r11
// r11 is any function.
CALL_BELOW __backstop_splitstack_call_below, __backstop_splitstack_call_keeping_r10
