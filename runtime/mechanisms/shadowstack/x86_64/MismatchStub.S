//===- MismatchStub.S - From a failed check to C++ ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Continues the entries of MismatchEntry.S, which have pushed the expected
// address. Only general registers are saved here, since the stack may be
// nearly full; the report saves the rest on a stack of its own.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

.macro MISMATCH_STUB name, recoverable
  .text
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE + 8
  _CET_ENDBR
  BACKSTOP_SAVE_REGISTERS
  lea -BACKSTOP_STUB_SAVED_SIZE(%rbp), %rdi
  mov $\recoverable, %esi
  call __backstop_shadowstack_handle_mismatch
  .if \recoverable
  BACKSTOP_RETURN
  .else
  ud2
  .endif
BACKSTOP_END \name
.endm

MISMATCH_STUB __backstop_shadowstack_mismatch_abort_v1, 0
MISMATCH_STUB __backstop_shadowstack_mismatch_recover_v1, 1
