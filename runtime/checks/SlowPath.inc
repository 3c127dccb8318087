//===- SlowPath.inc - From a failed check to its report -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ends of the slow paths. Each is reached with the address in r10, the
// checking function's return address at rsp, and every other register live.
// \report is a ReportFunction.
//
//===----------------------------------------------------------------------===//

#include "checks/ABI.h"
#include "common/Asm.inc"
#include "splitstack/Frames.inc"

// How far below r14 a split-stack function may keep data.
#define SPLIT_RED_ZONE 256

// For a caller whose rsp is on the data stack.
.macro BACKSTOP_REPORT report, response
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  mov %r10, %rdi
  mov $\response, %esi
  mov 8(%rbp), %rdx // SavedRegisters::Argument, the return address
  lea 144(%rbp), %rcx
  mov (%rbp), %r8
  mov %r14, %r9
  call *\report@GOTPCREL(%rip)
  BACKSTOP_RETURN
.endm

// Describes a routine that is called in the split state. Its CFA differs from
// those of splitstack/Boundary.S.
.macro CFI_SPLIT_ENTRY
  .cfi_def_cfa %r14, 3
  CFI_RETURN_STACK_IN DW_RSP
  CFI_IS_BELOW_CFA DW_R14, 3
.endm

// Defines \name, for a caller in the split state. Only the call may use the
// return stack, since a signal handler's starts not far below.
.macro BACKSTOP_REPORT_SPLIT name, report, response
BACKSTOP_FUNCTION \name
  CFI_SPLIT_ENTRY
  sub $SPLIT_RED_ZONE, %r14
  .cfi_adjust_cfa_offset SPLIT_RED_ZONE
  xchg %r14, %rsp
  .cfi_def_cfa_register %rsp
  CFI_RETURN_STACK_IN DW_R14
  call \name\()_toggled
  xchg %r14, %rsp
  .cfi_def_cfa_register %r14
  CFI_RETURN_STACK_IN DW_RSP
  add $SPLIT_RED_ZONE, %r14
  .cfi_adjust_cfa_offset -SPLIT_RED_ZONE
  ret
BACKSTOP_END \name

BACKSTOP_FUNCTION \name\()_toggled
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  mov %r10, %rdi
  mov $\response, %esi
  mov (%r14), %rdx
  lea 8(%r14), %rcx
  mov (%rbp), %r8
  lea 144 + SPLIT_RED_ZONE(%rbp), %r9
  call *\report@GOTPCREL(%rip)
  BACKSTOP_RETURN
BACKSTOP_END \name\()_toggled
.endm
