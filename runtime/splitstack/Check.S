//===- Check.S - The slow path of a range check ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An inline check comes here, in the split state and with the address in r10,
// when it cannot rule out the mirror. That is common when data lies below the
// bound, so the exact test comes first. Only the flags may change.
//
//===----------------------------------------------------------------------===//

#include "checks/SlowPath.inc"

  .hidden __backstop_splitstack_low, __backstop_splitstack_high

.macro CHECK name, response
  .text
  .p2align 5
BACKSTOP_FUNCTION \name
  CFI_SPLIT_ENTRY
  _CET_ENDBR
  cmp __backstop_splitstack_low(%rip), %r10
  jb 1f
  cmp __backstop_splitstack_high(%rip), %r10
  jb \name\()_failed
1:
  ret
  .if \response == BACKSTOP_TRAP
\name\()_failed:
  ud2
  .endif
BACKSTOP_END \name

  .if \response != BACKSTOP_TRAP
BACKSTOP_REPORT_SPLIT \name\()_failed, __backstop_splitstack_report_access_v1, \response
  .endif
.endm

CHECK __backstop_splitstack_check_abort, BACKSTOP_ABORT
CHECK __backstop_splitstack_check_recover, BACKSTOP_RECOVER
CHECK __backstop_splitstack_check_trap, BACKSTOP_TRAP
