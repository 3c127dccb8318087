//===- RunInChild.S - Running a function in a child process ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This defines os::runInChild(). The child shares the parent's stack, which
// compiled code cannot be trusted to leave intact.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

#include <asm/unistd.h>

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
