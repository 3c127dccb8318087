//===- StaticStart.S - The first steps of a static program ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program runs ifunc resolvers before libc sets %fs, and protected code
// reads thread-local variables. This points %fs at zeroes until libc sets it for
// good. It needs no relocation, as a static PIE has not applied any yet. The
// resolvers, and any function of libc's that the program replaces, also get the
// mirror.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "os/x86_64/Syscall.inc"

  .text
  .weak __wrap___libc_start_main
  .hidden __wrap___libc_start_main
  .type __wrap___libc_start_main, @function
__wrap___libc_start_main:
  .cfi_startproc
  _CET_ENDBR
  .irp reg, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\reg
  .cfi_adjust_cfa_offset 8
  .endr
  call __backstop_mirror_prepare_executable
  mov 32(%rsp), %rdi // The arguments, which came in rdx.
  call __backstop_mirror_prepare_static_libc
  mov %rax, %rsi
  BACKSTOP_ARCH_PRCTL ARCH_SET_FS
  .irp reg, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\reg
  .cfi_adjust_cfa_offset -8
  .endr
  jmp __real___libc_start_main@PLT
BACKSTOP_END __wrap___libc_start_main
