//===- Switch.S - Running code on another stack or in a child -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The two transfers of control that reports need and C++ cannot express.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

#include <asm/unistd.h>

// Stops an exception or pthread_exit from leaving a report.
BACKSTOP_FUNCTION __backstop_refuse_unwinding
  _CET_ENDBR
  mov $3, %eax // _URC_FATAL_PHASE1_ERROR
  ret
BACKSTOP_END __backstop_refuse_unwinding

// void (void *Argument, void (*Body)(void *), void *StackTop)
// Keeps the x87 and vector state, on the new stack.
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

// long (void (*Body)(void *), void *Argument)
// The parent sleeps while the child uses the stack below this frame.
BACKSTOP_FUNCTION __backstop_run_in_child
  _CET_ENDBR
  mov %rdi, %r8 // clone ignores both registers, given these flags.
  mov %rsi, %r9
  mov $0x4100, %edi // CLONE_VM | CLONE_VFORK, and no signal at its end
  xor %esi, %esi
  mov $__NR_clone, %eax
  syscall
  test %rax, %rax
  jz 1f
  ret
1:
  .cfi_undefined %rip
  push %rax
  mov %r9, %rdi
  call *%r8
  xor %edi, %edi
  mov $__NR_exit_group, %eax
  syscall
  ud2
BACKSTOP_END __backstop_run_in_child
