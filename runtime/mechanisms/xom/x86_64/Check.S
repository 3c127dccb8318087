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

#include "services/checks/x86_64/SlowPath.inc"

  .hidden __backstop_xom_start, __backstop_xom_bound

.macro CHECK name, response
  .text
  .p2align 6
BACKSTOP_FUNCTION \name
  _CET_ENDBR
  push %rax
  .cfi_adjust_cfa_offset 8
  lea __backstop_xom_start + BACKSTOP_REACH(%rip), %rax
  cmp %rax, %r10
  jae 1f
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
1:
  .cfi_adjust_cfa_offset 8
  lea __backstop_xom_bound - BACKSTOP_REACH(%rip), %rax
  cmp %rax, %r10
  pop %rax
  .cfi_adjust_cfa_offset -8
  jb 2f
  ret
2:
  .if \response == BACKSTOP_TRAP
  ud2
  .else
  BACKSTOP_IF_CALLER_IS_SPLIT \name\()_split
  BACKSTOP_REPORT __backstop_xom_report_read_v1, \response
  .endif
BACKSTOP_END \name

  .if \response != BACKSTOP_TRAP
BACKSTOP_REPORT_SPLIT \name\()_split, __backstop_xom_report_read_v1, \response
  .endif
.endm

CHECK __backstop_xom_check_abort, BACKSTOP_ABORT
CHECK __backstop_xom_check_recover, BACKSTOP_RECOVER
CHECK __backstop_xom_check_trap, BACKSTOP_TRAP
