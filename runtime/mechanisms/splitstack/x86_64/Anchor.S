//===- Anchor.S - Routines for functions with an anchor -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// While such a function runs, rsp points to its anchor: a word that points to its
// return address. llvm-passes/SplitStack/Anchor.h gives the reasons.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "mechanisms/splitstack/x86_64/Frames.inc"

  .hidden __backstop_splitstack_origin

// Moves the caller's anchor to the bottom of its frame, which has no red zone.
// Keeps every other register, and the flags.
BACKSTOP_FUNCTION __backstop_splitstack_move_anchor
  mov %rax, -16(%r14)
  mov %r10, -24(%r14)
  lahf
  seto %al
  mov %r14, %r10
  and $-16, %r10
  // This routine's own return address goes below the anchor.
  add $BACKSTOP_BOTTOM_ANCHOR - 16, %r10
  shr $BACKSTOP_SLOT_SHIFT, %r10
  add __backstop_splitstack_origin(%rip), %r10
  cmp %r10, %rsp
  jne .Lmove
.Ldone:
  add $127, %al
  sahf
  mov -16(%r14), %rax
  mov -24(%r14), %r10
  ret

// A signal may overwrite whatever lies below rsp, so that is always the lower
// of the two places while the anchor is copied.
.Lmove:
  mov %r11, -32(%r14)
  mov %rcx, -40(%r14)
  mov (%rsp), %r11
  CFI_RETURN_ADDRESS_IN DW_R11
  mov 8(%rsp), %rcx
  jb .Lup
  xchg %r10, %rsp
  .cfi_def_cfa_register %r10
  mov %rcx, 8(%rsp)
  .cfi_def_cfa_register %rsp
  jmp .Lmoved
.Lup:
  mov %rcx, 8(%r10)
  mov %r10, %rsp
.Lmoved:
  mov %r11, (%rsp)
  .cfi_offset DW_PC, -8
  mov -32(%r14), %r11
  mov -40(%r14), %rcx
  jmp .Ldone
BACKSTOP_END __backstop_splitstack_move_anchor

// To an unwinder, a function with a cleanup handler returns here, with r14 on
// the return stack and rsp one word below its caller's data. It never really
// does, unless unw_resume is told to.
BACKSTOP_FUNCTION __backstop_splitstack_before_cancel_frame
  CFI_BOUNDARY_FRAME
  .cfi_def_cfa %r14, 8
  CFI_R14_IS DW_RSP, 8
  nop
  BEGIN_STACK_CHANGE
  // This never runs. The runtime's unwinder looks for a call here.
  call *%r11
  END_STACK_CHANGE
  .globl __backstop_splitstack_cancel_frame
  .hidden __backstop_splitstack_cancel_frame
__backstop_splitstack_cancel_frame:
  lea 8(%rsp), %rsp
  CFI_R14_IS DW_RSP
  xchg %r14, %rsp
  CFI_SPLIT
  ret
BACKSTOP_END __backstop_splitstack_before_cancel_frame
