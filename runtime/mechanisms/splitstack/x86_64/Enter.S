//===- Enter.S - From unprotected code into protected code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code runs with rsp on the return stack and r14 on the data stack.
// This leads into that state and out of it again. It changes only r11 and the
// flags, and moves no argument that was passed on the stack.
//
// Whenever rsp is on a return stack, r14 is the data stack pointer and nothing is
// live below rsp, as a signal may need both.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/x86_64/Offsets.h"
#include "mechanisms/splitstack/x86_64/CheckedPages.h"
#include "mechanisms/splitstack/x86_64/Frames.inc"
#include "services/mirror/x86_64/Window.inc"

  .hidden __backstop_splitstack_origin, __backstop_splitstack_ready
  .hidden __backstop_splitstack_thread, __backstop_splitstack_checked_pages

// Frees r10 and r14, and takes the return address into rax.
.macro TAKE_RETURN_ADDRESS
  mov %rax, -8(%rsp)
  mov (%rsp), %rax
  CFI_RETURN_ADDRESS_IN DW_RAX
  mov %r10, -16(%rsp)
  mov %r14, (%rsp)
  .cfi_offset %r14, -8
.endm

// Undoes that, and keeps the flags.
.macro PUT_RETURN_ADDRESS_BACK
  mov (%rsp), %r14
  .cfi_restore %r14
  mov %rax, (%rsp)
  .cfi_offset DW_PC, -8
  mov -8(%rsp), %rax
  mov -16(%rsp), %r10
.endm

// Calls a routine that keeps every register, and loads r14 again.
.macro CALL_RUNTIME routine
  PUT_RETURN_ADDRESS_BACK
  call \routine
  TAKE_RETURN_ADDRESS
  mov __backstop_splitstack_thread(%rip), %r14
.endm

// Jumped to by a native entry, with the function's body in r11. Starts a return
// stack at the slot of the return address, and moves that address there. The
// caller's r14 takes its place.
  .text
  .p2align 6
BACKSTOP_FUNCTION __backstop_splitstack_enter
  CFI_BOUNDARY_FRAME
  cmpb $0, __backstop_splitstack_ready(%rip)
  je .Learly
.Lready:
  TAKE_RETURN_ADDRESS
  .cfi_remember_state
  // Before start-up there is no thread-local storage.
  mov __backstop_splitstack_thread(%rip), %r14
  test %r14, %r14
  jz .Lstart
  mov %fs:(%r14), %r10
  add %rsp, %r10
  cmp $-BACKSTOP_WINDOW_SIZE, %r10
  jb .Loutside_window
.Lhas_slots:
  // The kernel passes a handler the context just above its return address.
  lea 8(%rsp), %r10
  cmp %r10, %rdx
  je .Lmay_be_handler
.Lstack_is_checked:
  // See Crossings.cpp.
  mov %fs:BACKSTOP_THREAD_PENDING(%r14), %r14
  cmp $BACKSTOP_NOTHING_PENDING, %r14
  jb .Lask_runtime
  je .Lunlinked
  SLOT_OF %r14, %r10
  cmpq $0, BACKSTOP_PARKED(%r10)
  js .Lpending
.Lunlinked:
  xor %r14d, %r14d
.Lstart:
  SLOT_OF %rsp, %r10
  mov %rax, (%r10)
  mov %r14, -8(%r10)
  lea 8(%rsp), %r14
  lea -8(%r10), %rsp
  // A tail call adds 2 to rsp, which this expression takes off again.
  .cfi_def_cfa %r14, 0
  .cfi_escape DW_CFA_expression, DW_PC, 7, DW_OP_breg0 + DW_RSP, 6, \
    DW_OP_const1s, ~2 & 0xff, DW_OP_and, DW_OP_plus_uconst, 2
  mov -16(%r14), %rax
  mov -24(%r14), %r10
  BEGIN_STACK_CHANGE
  notrack call *%r11

  .globl __backstop_splitstack_exit
  .hidden __backstop_splitstack_exit
__backstop_splitstack_exit:
  test $2, %spl
  jz .Ltail_call
  .cfi_remember_state
  mov 8(%rsp), %r11
  CFI_RETURN_ADDRESS_IN DW_R11
  lea -8(%r14), %rsp
  .cfi_def_cfa %rsp, 8
  mov (%rsp), %r14
  .cfi_restore %r14
  mov %r11, (%rsp)
  ret

// The function has ended in a tail call to the unprotected code at r11.
.Ltail_call:
  .cfi_restore_state
  // That code takes over the call which another module has pending.
  mov __backstop_splitstack_thread(%rip), %rax
  cmpq $0, -2(%rsp)
  je 1f
  mov %r14, %fs:BACKSTOP_THREAD_PENDING(%rax)
1:
  mov 6(%rsp), %rax
  CFI_RETURN_ADDRESS_IN DW_RAX
  lea -8(%r14), %rsp
  .cfi_def_cfa %rsp, 8
  mov (%rsp), %r14
  .cfi_restore %r14
  mov %rax, (%rsp)
  .cfi_offset DW_PC, -8
  mov -8(%rsp), %rax
  jmp *%r11

// r14 is the data stack pointer of a call that has not come back. If that call
// has led straight here, the two return stacks count as one. A call that was
// left by a jump or an exception looks pending too, but the caller's r14 is then
// not the parked pointer.
.Lpending:
  .cfi_restore_state
  mov BACKSTOP_PARKED(%r10), %r10d
  cmp %r10d, (%rsp)
  jne .Lask_runtime
  lea 8(%rsp), %r10
  cmp %r10, %r14
  jne .Lask_runtime
  mov $1, %r14d
  jmp .Lstart

// A thread that has been set up needs no window while the mirror is whole.
.Loutside_window:
  cmp %rsp, %r10
  je .Lmove_window
  mov __backstop_splitstack_origin(%rip), %r10
  cmpb $0, BACKSTOP_SKEW + BACKSTOP_HEADER_IS_WHOLE(%r10)
  jne .Lfind_page
// This does not look again, as a signal's handler may move the window too.
.Lmove_window:
  CALL_RUNTIME __backstop_splitstack_enter_stack
  jmp .Lhas_slots

// As checkStack() in Window.cpp.
.Lfind_page:
  mov %rsp, %r10
  shr $CHECKED_PAGE_SHIFT, %r10
  imul $CHECKED_PAGES_FACTOR, %r10d, %r10d
  shr $32 - CHECKED_PAGES_BITS, %r10d
  lea __backstop_splitstack_checked_pages(%rip), %r14
  mov (%r14, %r10, 4), %r14d
  mov %rsp, %r10
  shr $CHECKED_PAGE_SHIFT, %r10
  cmp %r10d, %r14d
  mov __backstop_splitstack_thread(%rip), %r14
  je .Lhas_slots
  CALL_RUNTIME __backstop_splitstack_enter_page
  jmp .Lhas_slots

// See DirectEntry.cpp.
.Lmay_be_handler:
  add $CONTEXT_SIZE, %r10
  cmp %r10, %rsi
  jne .Lstack_is_checked
  CALL_RUNTIME __backstop_splitstack_enter_handler
  jmp .Lstack_is_checked

// r14 is zero if the thread is new here.
.Lask_runtime:
  test %r14, %r14
  PUT_RETURN_ADDRESS_BACK
  jnz .Lsuspend
  call __backstop_splitstack_adopt_thread
  jmp .Lready

.Learly:
  call __backstop_splitstack_start_early
  jmp .Lready

// This does not look again. Each signal's handler may leave a call pending that
// is over, and frequent signals would then keep the thread here.
.Lsuspend:
  call __backstop_splitstack_suspend
  TAKE_RETURN_ADDRESS
  jmp .Lunlinked
  END_STACK_CHANGE
BACKSTOP_END __backstop_splitstack_enter

BACKSTOP_FUNCTION __backstop_splitstack_suspend
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  call *__backstop_splitstack_suspend_v2@GOTPCREL(%rip)
  BACKSTOP_RETURN
BACKSTOP_END __backstop_splitstack_suspend

.irp what, page, handler
BACKSTOP_FUNCTION __backstop_splitstack_enter_\what
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rdi
  call __backstop_splitstack_check_\what
  BACKSTOP_RETURN
BACKSTOP_END __backstop_splitstack_enter_\what
.endr

BACKSTOP_PRESERVING_STUB __backstop_splitstack_adopt_thread, \
  __backstop_splitstack_adopt_thread_v2

BACKSTOP_WINDOW_STUB __backstop_splitstack_enter_stack, \
  __backstop_splitstack_move_window, __backstop_splitstack_serve_thread

BACKSTOP_FUNCTION __backstop_splitstack_start_early
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rdi
  BACKSTOP_CALL_KEEPING_VECTORS __backstop_splitstack_serve_early
  BACKSTOP_RETURN
BACKSTOP_END __backstop_splitstack_start_early
