//===- EnterThread.S - A thread's first protected call --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Position-independent code calls this from its prologue: while the thread's
// flag is set, or always if it has no room to test the flag. Every register is
// kept.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"

BACKSTOP_FUNCTION __backstop_shadowstack_enter_thread
  _CET_ENDBR
  BACKSTOP_ENTER %rax
  mov __backstop_shadowstack_thread_pending@gottpoff(%rip), %rax
  testb $1, %fs:(%rax)
  jz 1f
  // An ifunc resolver can get here while its module is half relocated.
  mov __backstop_shadowstack_adopt_thread@GOTPCREL(%rip), %rax
  test %rax, %rax
1:
  pop %rax
  .cfi_def_cfa_offset 128
  lea 120(%rsp), %rsp
  .cfi_def_cfa_offset 8
  jnz __backstop_shadowstack_enter_new_thread
  ret
BACKSTOP_END __backstop_shadowstack_enter_thread

BACKSTOP_PRESERVING_STUB __backstop_shadowstack_enter_new_thread, __backstop_shadowstack_adopt_thread
