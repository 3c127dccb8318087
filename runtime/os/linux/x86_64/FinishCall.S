//===- FinishCall.S - Finishing an interrupted system call ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

// A handler returns to this in place of the instruction after a system call,
// whose address is in rcx. rax has the result so far, and r11 the call's
// number. It keeps every register that the system call does.
BACKSTOP_FUNCTION __backstop_finish_call
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %rcx
  lea -BACKSTOP_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE
  push %rcx
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE + 8
  .cfi_offset %rip, -(BACKSTOP_RED_ZONE + 8)
  push %rbp
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE + 16
  .cfi_offset %rbp, -(BACKSTOP_RED_ZONE + 16)
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .irp reg, rax, r11, r9, r8, r10, rdx, rsi, rdi
  push %\reg
  .endr
  mov %rsp, %rdi
  and $-16, %rsp
  call __backstop_finish_saved_call
  lea -64(%rbp), %rsp
  .irp reg, rdi, rsi, rdx, r10, r8, r9
  pop %\reg
  .endr
  leave
  .cfi_def_cfa %rsp, BACKSTOP_RED_ZONE + 8
  .cfi_restore %rbp
  pop %rcx
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE
  .cfi_register %rip, %rcx
  lea BACKSTOP_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset 0
  notrack jmp *%rcx
BACKSTOP_END __backstop_finish_call

// Outcome (const SystemCall &Call)
// The number stays on the stack, where decodeCallNumber() finds it.
BACKSTOP_FUNCTION __backstop_repeat_call
  _CET_ENDBR
  pushq 48(%rdi)
  .cfi_adjust_cfa_offset 8
  mov 40(%rdi), %r9
  mov 32(%rdi), %r8
  mov 24(%rdi), %r10
  mov 16(%rdi), %rdx
  mov 8(%rdi), %rsi
  mov (%rdi), %rdi
  mov (%rsp), %rax
  syscall
  .globl __backstop_repeated_call
  .hidden __backstop_repeated_call
__backstop_repeated_call:
  mov %rcx, %rdx
  pop %rcx
  .cfi_adjust_cfa_offset -8
  ret
BACKSTOP_END __backstop_repeat_call
