//===- EnterThread.S - A thread's first protected call --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Position-independent code calls this from its prologue: while the thread's
// flag is clear, or always if it has no room to test the flag. Every register is
// kept.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

BACKSTOP_FUNCTION __backstop_shadowstack_enter_thread
  _CET_ENDBR
  BACKSTOP_ENTER %rax
  // Before relocation this reads the low bit of the thread pointer: a zero.
  mov __backstop_shadowstack_thread_ready@gottpoff(%rip), %rax
  testb $1, %fs:(%rax)
  pop %rax
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE
  lea BACKSTOP_STUB_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset 8
  jz __backstop_shadowstack_enter_new_thread
  ret
BACKSTOP_END __backstop_shadowstack_enter_thread

BACKSTOP_FUNCTION __backstop_shadowstack_enter_new_thread
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  BACKSTOP_CALL_KEEPING_VECTORS __backstop_shadowstack_serve_thread
  BACKSTOP_RETURN
BACKSTOP_END __backstop_shadowstack_enter_new_thread
