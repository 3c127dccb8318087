//===- ListStubs.S - Stand-ins for execl and its like ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each pushes the arguments that came in registers, but for the first, in front
// of those on the stack. That makes an array of them for NewProgram.cpp.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

.irp name, execl, execlp, execle
BACKSTOP_FUNCTION __backstop_\name
  _CET_ENDBR
  pop %rax
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %rax
  .irp reg, r9, r8, rcx, rdx, rsi, rax
  push %\reg
  .cfi_adjust_cfa_offset 8
  .endr
  .cfi_rel_offset %rip, 0
  lea 8(%rsp), %rsi
  call __backstop_\name\()_array
  pop %rcx
  .cfi_adjust_cfa_offset -8
  .cfi_register %rip, %rcx
  add $40, %rsp
  .cfi_def_cfa_offset 0
  push %rcx
  .cfi_def_cfa_offset 8
  .cfi_rel_offset %rip, 0
  ret
BACKSTOP_END __backstop_\name
.endr
