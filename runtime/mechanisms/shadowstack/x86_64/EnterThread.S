//===- EnterThread.S - An entry from outside ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Position-independent code calls this from its prologue: if rsp is outside the
// thread's window, or always if it has no room to test that. Every register is
// kept.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/x86_64/Window.inc"

  .hidden __backstop_mirror_thread

BACKSTOP_FUNCTION __backstop_shadowstack_enter_thread
  _CET_ENDBR
  BACKSTOP_ENTER %rax
  // Before start-up this reads the thread pointer, which is no window.
  mov __backstop_mirror_thread(%rip), %rax
  mov %fs:(%rax), %rax
  lea BACKSTOP_RED_ZONE + 8(%rsp, %rax), %rax
  cmp $-BACKSTOP_WINDOW_SIZE, %rax
  pop %rax
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE
  lea BACKSTOP_STUB_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset 8
  jb __backstop_shadowstack_enter_stack
  ret
BACKSTOP_END __backstop_shadowstack_enter_thread

BACKSTOP_WINDOW_STUB __backstop_shadowstack_enter_stack, \
  __backstop_shadowstack_move_window, __backstop_shadowstack_serve_thread
