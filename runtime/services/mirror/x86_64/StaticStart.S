//===- StaticStart.S - The first steps of a static program ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program runs ifunc resolvers before libc sets %fs, and the thread
// check of position-independent code reads a byte relative to %fs. This points
// %fs so that the byte is a zero, until libc sets it for good. It needs no
// relocation, as a static PIE has not applied any yet. The resolvers, and any
// function of libc's that the program replaces, also get a provisional shadow.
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
  call __backstop_shadowstack_prepare_executable
  call __backstop_shadowstack_require_provisional
  lea .Lzero(%rip), %rsi
  movq $__backstop_shadowstack_thread_ready@tpoff, %rax
  sub %rax, %rsi
  BACKSTOP_ARCH_PRCTL ARCH_SET_FS
  .irp reg, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\reg
  .cfi_adjust_cfa_offset -8
  .endr
  jmp __real___libc_start_main@PLT
BACKSTOP_END __wrap___libc_start_main

  // The traditional layout reads its state too, which lies close to that byte.
  .section .rodata
  .zero 64
.Lzero:
  .zero 64
