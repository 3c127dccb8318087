//===- Boundary.S - Between protected and other code ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code runs with rsp on the return stack and r14 on the data stack.
// These routines lead into that state and out of it. They change at most r10, r11
// and the flags, and none moves an argument that was passed on the stack.
//
// Whenever rsp is on a return stack, r14 is the data stack pointer, as a signal
// may need it.
//
// libgcc tells frames apart by their CFA. These have no frame on the data stack,
// so they add 1 and 2 to the usual one.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"
#include "splitstack/Frames.inc"

// From a function's own symbol to its split entry.
#define NATIVE_ENTRY_SIZE 16

  .hidden __backstop_splitstack_origin, __backstop_splitstack_ready
  .hidden __backstop_splitstack_code_start, __backstop_splitstack_code_end
  .hidden __backstop_splitstack_start_early, __backstop_splitstack_personality

// Jumped to by a native entry, with the split entry in r11. Starts a return
// stack at the slot of the return address, and moves that address there. The
// caller's r14 takes its place.
  .text
  .p2align 6
BACKSTOP_FUNCTION __backstop_splitstack_enter
  .cfi_def_cfa_offset 9
  CFI_SAVED_BELOW_CFA DW_PC, 9
  CFI_IS_BELOW_CFA DW_RSP, 1
  .cfi_remember_state
  cmpb $0, __backstop_splitstack_ready(%rip)
  je .Learly
.Lready:
  mov %rax, -8(%rsp)
  mov (%rsp), %rax
  .cfi_register DW_PC, DW_RAX
  mov %r10, -16(%rsp)
  mov %r14, (%rsp)
  CFI_SAVED_BELOW_CFA DW_R14, 9
  lea 8(%rsp), %r14
  SLOT_OF %rsp, %r10
  mov %rax, (%r10)
  mov %r10, %rsp
  .cfi_def_cfa %r14, 1
  CFI_RETURN_ADDRESS_AT_EVEN_RSP
  mov -16(%r14), %rax
  mov -24(%r14), %r10
  call *%r11

  .globl __backstop_splitstack_exit
  .hidden __backstop_splitstack_exit
__backstop_splitstack_exit:
  test $1, %spl
  jnz .Ltail_call
  .cfi_remember_state
  mov (%rsp), %r11
  .cfi_register DW_PC, DW_R11
  lea -8(%r14), %rsp
  .cfi_def_cfa %rsp, 9
  mov (%rsp), %r14
  .cfi_restore %r14
  mov %r11, (%rsp)
  ret

// The function has ended in a tail call to the unprotected code at r11.
.Ltail_call:
  .cfi_restore_state
  mov -1(%rsp), %rax
  .cfi_register DW_PC, DW_RAX
  lea -8(%r14), %rsp
  .cfi_def_cfa %rsp, 9
  mov (%rsp), %r14
  .cfi_restore %r14
  mov %rax, (%rsp)
  CFI_SAVED_BELOW_CFA DW_PC, 9
  mov -8(%rsp), %rax
  jmp *%r11

.Learly:
  .cfi_restore_state
  call __backstop_splitstack_start_early
  jmp .Lready
BACKSTOP_END __backstop_splitstack_enter

// Called, or jumped to, in place of the function whose address is in r11. The
// entry \name\()_out is for a function that is known not to be protected.
.macro CALL_ANY name, scratch
  .p2align 6
BACKSTOP_FUNCTION \name
  .cfi_personality 0x1b, __backstop_splitstack_personality
  .cfi_def_cfa %r14, 2
  CFI_RETURN_STACK_IN DW_RSP
  CFI_IS_BELOW_CFA DW_R14, 2
  // Libraries usually lie above.
  cmp __backstop_splitstack_code_end@GOTPCREL(%rip), %r11
  jb .Lnot_above\@
  .globl \name\()_out
  .hidden \name\()_out
\name\()_out:
  _CET_ENDBR
  .ifc \scratch, %rax
  // The word above this one may hold an unprotected caller's r14.
  mov %rax, -16(%r14)
  .endif
  SLOT_OF %r14, \scratch
  // Only a return stack that was started for this very frame reaches so low.
  cmp \scratch, %rsp
  jb .Llow\@
.Lcross\@:
  // The callee may save r14 where it can be overwritten, so that copy is only
  // a guess. This one lies just above every slot that the callee owns.
  mov %rsp, 4(\scratch)
  .ifc \scratch, %rax
  mov -16(%r14), %rax
  .endif
  xchg %r14, %rsp
  .cfi_remember_state
  .cfi_def_cfa_register %rsp
  CFI_RETURN_STACK_IN DW_R14
  call *%r11
  // A branch, unlike a load, does not hold up all that depends on rsp.
  SLOT_OF %rsp, %r11
  cmp 4(%r11), %r14
  jne .Lrepair\@
.Lback\@:
  xchg %r14, %rsp
  .cfi_restore_state
  ret

.Lnot_above\@:
  cmp __backstop_splitstack_code_start@GOTPCREL(%rip), %r11
  jb \name\()_out
  add $NATIVE_ENTRY_SIZE, %r11
  jmp *%r11

// Ends that return stack first, so that a chain of tail calls takes no room. An
// odd rsp says so, since the data stack has no hold on that.
.Llow\@:
  .ifnc \scratch, %rax
  mov %rax, -16(%r14)
  .endif
  lea __backstop_splitstack_exit(%rip), \scratch
  cmp \scratch, (%rsp)
  jne 1f
  ret $1
1: // The program has moved its data stack.
  SLOT_OF %r14, \scratch
  jmp .Lcross\@

.Lrepair\@:
  .cfi_def_cfa_register %rsp
  CFI_RETURN_STACK_IN DW_R14
  mov 4(%r11), %r14
  jmp .Lback\@
BACKSTOP_END \name
.endm

CALL_ANY __backstop_splitstack_call, %r10
// For a static chain, and for conventions that preserve r10.
CALL_ANY __backstop_splitstack_call_keeping_r10, %rax
