//===- Tripwire.S - Where a decoy leads -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

BACKSTOP_FUNCTION __backstop_diversify_tripwire
  .cfi_undefined %rip
  mov (%rsp), %rdi
  and $-16, %rsp
  cld
  call *__backstop_diversify_report_tripwire_v1@GOTPCREL(%rip)
  ud2
BACKSTOP_END __backstop_diversify_tripwire
