//===- Switch.S - Running code on another stack ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A report runs on a stack of its own, since the program's may be nearly full.
// So does other rare work that needs much of one.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

// This personality routine stops an exception or pthread_exit from unwinding
// out of a report.
BACKSTOP_FUNCTION __backstop_refuse_unwinding
  _CET_ENDBR
  mov $3, %eax // _URC_FATAL_PHASE1_ERROR
  ret
BACKSTOP_END __backstop_refuse_unwinding

// void (void *Argument, void (*Body)(void *), void *StackTop)
// Calls Body(Argument) on the new stack, where it first saves the x87 and
// vector state.
BACKSTOP_FUNCTION __backstop_run_on_stack
  .cfi_personality 0x1b, __backstop_refuse_unwinding // pcrel, sdata4
  _CET_ENDBR
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rbx
  .cfi_offset %rbx, -24
  mov %rdx, %rsp
  BACKSTOP_CALL_KEEPING_VECTORS "*%rsi"
  mov -8(%rbp), %rbx
  .cfi_restore %rbx
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  ret
BACKSTOP_END __backstop_run_on_stack
