//===- MismatchEntry.S - Where a failed check calls -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One entry for each response and each register that can hold the expected
// address. They are linked into every module, so that they are reached without
// lazy binding, which would clobber r10 and r11.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

.macro MISMATCH_ENTRY response, reg
BACKSTOP_FUNCTION __backstop_shadowstack_\response\()_\reg
  _CET_ENDBR
  BACKSTOP_ENTER %\reg
  jmp *__backstop_shadowstack_mismatch_\response\()_v1@GOTPCREL(%rip)
BACKSTOP_END __backstop_shadowstack_\response\()_\reg
.endm

.irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  MISMATCH_ENTRY abort, \reg
  MISMATCH_ENTRY recover, \reg
.endr
