//===- Call.S - From protected code into any function ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These routines leave the state that Enter.S describes if the callee is not
// protected, and come back to it. They change at most r10, r11 and the flags, and
// move no argument that was passed on the stack.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "mechanisms/splitstack/x86_64/Frames.inc"

  .hidden __backstop_splitstack_origin, __backstop_splitstack_thread
  .hidden __backstop_splitstack_code_start, __backstop_splitstack_code_end
  .hidden __backstop_splitstack_exit, __backstop_splitstack_personality
  .hidden __backstop_splitstack_ready

// The functions of libc that can return twice.
#define RETURN_TWICE vfork, setjmp, _setjmp, __sigsetjmp, getcontext, swapcontext
  .weak RETURN_TWICE

// Called, or jumped to, in place of the function whose address is in r11. The
// code leaves off just before the call.
.macro BEGIN_CALL name, scratch, is_indirect=0
  .text
  .p2align 6
BACKSTOP_FUNCTION \name
  CFI_BOUNDARY_FRAME
  .if \is_indirect
  _CET_ENDBR
  .endif
  // Libraries usually lie above.
  cmp __backstop_splitstack_code_end@GOTPCREL(%rip), %r11
  jb .L\name\()_not_above
.L\name\()_unprotected:
  .if \is_indirect
  .irp function, RETURN_TWICE
  cmp \function@GOTPCREL(%rip), %r11
  je __backstop_splitstack_call_twice
  .endr
  .endif
.L\name\()_out:
  .ifc \scratch, %rax
  // The word above this one may hold an unprotected caller's r14.
  mov %rax, -16(%r14)
  .endif
  SLOT_OF %r14, \scratch
  add $BACKSTOP_PARKED + 8, \scratch
  cmp \scratch, %rsp
  jb .L\name\()_no_room
.L\name\()_cross:
  // Until now a signal frame would have overwritten the parked pointer.
  xchg %r14, %rsp
  CFI_TOGGLED
  mov __backstop_splitstack_thread(%rip), \scratch
  test \scratch, \scratch
  jz 1f
  .if \is_indirect
  // As markOfSite() in Crossings.cpp. The caller's next rsp waits for this, so
  // few steps may lie between the load and r14.
  mov (%r14), \scratch
  cmpq $BACKSTOP_PADDING_MARK, 8(%r14)
  je .Lskip_padding
.Lhas_site:
  and $BACKSTOP_SITE_BITS, \scratch
  bts $64 - BACKSTOP_TAG_BITS + 1, %r14
  shl $64 - BACKSTOP_TAG_BITS, \scratch
  or \scratch, %r14
  mov __backstop_splitstack_thread(%rip), \scratch
  .endif
  xor %fs:BACKSTOP_THREAD_TAG(\scratch), %r14
  mov %rsp, %fs:BACKSTOP_THREAD_PENDING(\scratch)
1:
  // The callee may save r14 where it can be overwritten, unlike this copy.
  SLOT_OF %rsp, \scratch
  mov %r14, BACKSTOP_PARKED(\scratch)
  .ifc \scratch, %rax
  mov -16(%rsp), %rax
  .endif
.endm

.macro END_CALL name, scratch
.L\name\()_not_above:
  CFI_SPLIT
  cmp __backstop_splitstack_code_start@GOTPCREL(%rip), %r11
  jb .L\name\()_unprotected
  jmp *%r11

// If the return stack was started for this very frame, it is ended first, so
// that a chain of tail calls takes no room. rsp says so, since the data stack
// has no hold on that.
.L\name\()_no_room:
  lea __backstop_splitstack_exit(%rip), \scratch
  cmp \scratch, (%rsp)
  jne 1f
  .ifnc \scratch, %rax
  mov %rax, -16(%r14)
  .endif
  ret $2
1:
  SLOT_OF %r14, \scratch
  sub $4 + BACKSTOP_ENTRY_DEPTH, \scratch
  cmp \scratch, %rsp
  .ifc \scratch, %rax
  mov -16(%r14), %rax
  .endif
  jb .L\name\()_cross // The program has moved its data stack.
  jmp \name\()_padded
  .ifc \name, __backstop_splitstack_call
  END_STACK_CHANGE
  .endif
BACKSTOP_END \name

// A function that passes arguments on the stack never lacks room.
BACKSTOP_FUNCTION \name\()_padded
  CFI_BOUNDARY_FRAME
  lea -(BACKSTOP_CROSSING_FRAME + 16)(%r14), %r14
  CFI_R14_IS DW_R14, BACKSTOP_CROSSING_FRAME + 16
  push $BACKSTOP_PADDING_MARK
  .cfi_adjust_cfa_offset 8
  call .L\name\()_out
  lea 8(%rsp), %rsp
  .cfi_adjust_cfa_offset -8
  lea BACKSTOP_CROSSING_FRAME + 16(%r14), %r14
  .cfi_restore %r14
  ret
BACKSTOP_END \name\()_padded
.endm

BEGIN_CALL __backstop_splitstack_call, %r10
  .cfi_personality 0x1b, __backstop_splitstack_personality
.Lcall:
  BEGIN_STACK_CHANGE
  call *%r11
  // A branch, unlike a load, does not hold up all that depends on rsp.
  SLOT_OF %rsp, %r11
  cmp BACKSTOP_PARKED(%r11), %r14
  jne .Lchanged
.Lback:
  movq $0, BACKSTOP_PARKED(%r11)
  shl $BACKSTOP_TAG_BITS, %r14
  .cfi_escape DW_CFA_def_cfa_expression, 6, DW_OP_breg0 + DW_R14, 0, \
    DW_OP_lit0 + BACKSTOP_TAG_BITS, DW_OP_shr, DW_OP_plus_uconst, 8
  shr $BACKSTOP_TAG_BITS, %r14
  .cfi_def_cfa %r14, 8
  xchg %r14, %rsp
  CFI_SPLIT
  ret

.Lchanged:
  CFI_TOGGLED
  call __backstop_splitstack_resume
  SLOT_OF %rsp, %r11
  mov BACKSTOP_PARKED(%r11), %r14
  jmp .Lback
END_CALL __backstop_splitstack_call, %r10

// For a static chain, and for conventions that preserve r10.
BEGIN_CALL __backstop_splitstack_call_keeping_r10, %rax
  jmp .Lcall
END_CALL __backstop_splitstack_call_keeping_r10, %rax

// For a call through a pointer, of which the compiler cannot tell whether it
// returns twice.
BEGIN_CALL __backstop_splitstack_call_pointer, %r10, is_indirect=1
  jmp .Lcall
.Lskip_padding:
  mov 16(%r14), %r10
  jmp .Lhas_site
END_CALL __backstop_splitstack_call_pointer, %r10

// By its second return, other calls have overwritten this one's return address
// and its parked pointer. So the callee gets both in r14, as a ticket.
BACKSTOP_FUNCTION __backstop_splitstack_call_twice
  CFI_BOUNDARY_FRAME
  // What a ticket cannot hold takes the usual way.
  cmpb $0, __backstop_splitstack_ready(%rip)
  je .L__backstop_splitstack_call_pointer_out
  mov (%rsp), %r10
  cmp __backstop_splitstack_code_start@GOTPCREL(%rip), %r10
  jb .L__backstop_splitstack_call_pointer_out
  cmp __backstop_splitstack_code_end@GOTPCREL(%rip), %r10
  jae .L__backstop_splitstack_call_pointer_out
  SLOT_OF %r14, %r10
  neg %r10
  lea BACKSTOP_TICKET_DEPTH(%rsp, %r10), %r10
  shr $32, %r10
  jnz .L__backstop_splitstack_call_pointer_out

  xchg %r14, %rsp
  // An unwinder cannot read a ticket.
  .cfi_undefined DW_PC
  call __backstop_splitstack_take_ticket
  call *%r11
  _CET_ENDBR
  call __backstop_splitstack_show_ticket
  xchg %r14, %rsp
  .cfi_restore DW_PC
  ret
BACKSTOP_END __backstop_splitstack_call_twice

// Has \target turn r14 into its next value.
.macro TICKET_STUB name, target
BACKSTOP_FUNCTION \name
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  mov %r14, %rdi
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rsi
  mov __backstop_splitstack_code_start@GOTPCREL(%rip), %rdx
  mov __backstop_splitstack_code_end@GOTPCREL(%rip), %rcx
  call *\target@GOTPCREL(%rip)
  mov %rax, %r14
  BACKSTOP_RETURN
BACKSTOP_END \name
.endm

TICKET_STUB __backstop_splitstack_take_ticket, __backstop_splitstack_issue_ticket_v1
TICKET_STUB __backstop_splitstack_show_ticket, __backstop_splitstack_redeem_ticket_v1

BACKSTOP_FUNCTION __backstop_splitstack_resume
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  lea BACKSTOP_PARKED(%r11), %rdi
  mov %r14, %rsi
  call *__backstop_splitstack_resume_v2@GOTPCREL(%rip)
  BACKSTOP_RETURN
BACKSTOP_END __backstop_splitstack_resume
