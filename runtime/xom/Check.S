//===- Check.S - The slow path of a range check ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An inline check comes here with the address in r10 when it cannot rule out
// code. That is common when data lies below the code, so the exact test comes
// first. The caller has no red zone, and only the flags may change.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"
#include "xom/ABI.h"

  .hidden __backstop_xom_start, __backstop_xom_bound

.macro CHECK name, response
  .text
  .p2align 6
BACKSTOP_FUNCTION \name
  _CET_ENDBR
  push %rax
  .cfi_adjust_cfa_offset 8
  lea __backstop_xom_start + BACKSTOP_XOM_REACH(%rip), %rax
  cmp %rax, %r10
  jae 1f
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
1:
  .cfi_adjust_cfa_offset 8
  lea __backstop_xom_bound - BACKSTOP_XOM_REACH(%rip), %rax
  cmp %rax, %r10
  pop %rax
  .cfi_adjust_cfa_offset -8
  jb 2f
  ret
2:
  .if \response == BACKSTOP_XOM_TRAP
  ud2
  .else
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  mov %r10, %rdi
  mov $\response, %esi
  mov 8(%rbp), %rdx // SavedRegisters::Argument, the return address
  lea 144(%rbp), %rcx
  mov (%rbp), %r8
  call *__backstop_xom_report_read_v1@GOTPCREL(%rip)
  BACKSTOP_RETURN
  .endif
BACKSTOP_END \name
.endm

CHECK __backstop_xom_check_abort, BACKSTOP_XOM_ABORT
CHECK __backstop_xom_check_recover, BACKSTOP_XOM_RECOVER
CHECK __backstop_xom_check_trap, BACKSTOP_XOM_TRAP
