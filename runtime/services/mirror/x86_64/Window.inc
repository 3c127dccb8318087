//===- Window.inc - The stub that moves a thread's window -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "abi/Mirror.h"
#include "arch/x86_64/Asm.inc"

// Defines the hidden function \name, which keeps every register. It passes the
// caller's stack pointer to \move, which uses no vector register. If that
// returns false, it does the same with \serve, which may call libc.
.macro BACKSTOP_WINDOW_STUB name, move, serve
BACKSTOP_FUNCTION \name
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rdi
  call \move
  test %al, %al
  jnz .Lmoved\@
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rdi
  BACKSTOP_CALL_KEEPING_VECTORS \serve
.Lmoved\@:
  BACKSTOP_RETURN
BACKSTOP_END \name
.endm
