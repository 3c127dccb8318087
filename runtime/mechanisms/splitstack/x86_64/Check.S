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

#include "abi/Mirror.h"
#include "services/checks/x86_64/SlowPath.inc"

  .hidden __backstop_splitstack_low, __backstop_splitstack_high
  .hidden __backstop_splitstack_origin

// Sets the carry flag if r10 is in the region, but isInMirror() would say no.
// It changes rax.
BACKSTOP_FUNCTION __backstop_splitstack_is_programs
  push %r10
  .cfi_adjust_cfa_offset 8
  mov __backstop_splitstack_origin(%rip), %rax
  add $BACKSTOP_SKEW, %rax
  cmpb $1, BACKSTOP_HEADER_OWNS_REGION(%rax)
  jae 2f
  sub %rax, %r10
  jb 1f
  shr $BACKSTOP_GRANULE_SHIFT, %r10
  bt %r10d, BACKSTOP_HEADER_GRANULES(%rax)
1:
  cmc
2:
  pop %r10
  .cfi_adjust_cfa_offset -8
  ret
BACKSTOP_END __backstop_splitstack_is_programs

.macro CHECK name, response
  .text
  .p2align 5
BACKSTOP_FUNCTION \name
  _CET_ENDBR
  cmp __backstop_splitstack_low(%rip), %r10
  jb 1f
  cmp __backstop_splitstack_high(%rip), %r10
  jb 2f
1:
  ret
2:
  // As isGuarded(). The return stack tells where the data stack really is.
  push %rax
  .cfi_adjust_cfa_offset 8
  mov %rsp, %rax
  sub __backstop_splitstack_origin(%rip), %rax
  lea BACKSTOP_OWN_STACK(%rax, %rax), %rax
  sub %r10, %rax
  cmp $2 * BACKSTOP_OWN_STACK, %rax
  jb 3f
  call __backstop_splitstack_is_programs
3:
  pop %rax
  .cfi_adjust_cfa_offset -8
  jb 1b
  .if \response == BACKSTOP_TRAP
  ud2
  .else
  jmp \name\()_failed
  .endif
BACKSTOP_END \name

  .if \response != BACKSTOP_TRAP
BACKSTOP_REPORT_SPLIT \name\()_failed, __backstop_splitstack_report_access_v1, \response
  .endif
.endm

CHECK __backstop_splitstack_check_abort, BACKSTOP_ABORT
CHECK __backstop_splitstack_check_recover, BACKSTOP_RECOVER
CHECK __backstop_splitstack_check_trap, BACKSTOP_TRAP
