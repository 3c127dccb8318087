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

#include "abi/RangeChecks.h"
#include "abi/Response.h"
#include "abi/SplitStack.h"
#include "arch/x86_64/Asm.inc"
#include "arch/x86_64/TwoStacks.inc"

// Jumps to \target if the caller runs on a return stack. The linker defines the
// bounds of such code if the module has any.
.macro BACKSTOP_IF_CALLER_IS_SPLIT target
  .weak __backstop_two_stack_code_start, __backstop_two_stack_code_end
  .hidden __backstop_two_stack_code_start, __backstop_two_stack_code_end
  push %rax
  .cfi_adjust_cfa_offset 8
  mov 8(%rsp), %rax
  cmp __backstop_two_stack_code_end@GOTPCREL(%rip), %rax
  ja .Lnot_split\@
  cmp __backstop_two_stack_code_start@GOTPCREL(%rip), %rax
  jbe .Lnot_split\@
  pop %rax
  .cfi_adjust_cfa_offset -8
  jmp \target
.Lnot_split\@:
  .cfi_adjust_cfa_offset 8
  pop %rax
  .cfi_adjust_cfa_offset -8
.endm

// Reports a failed check for a caller whose rsp is on the data stack.
.macro BACKSTOP_REPORT report, response
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  mov %r10, %rdi
  mov $\response, %esi
  mov 8(%rbp), %rdx // SavedRegisters::Argument, the return address
  lea BACKSTOP_STUB_CALLER_SP(%rbp), %rcx
  mov (%rbp), %r8
  mov %r14, %r9
  call *\report@GOTPCREL(%rip)
  BACKSTOP_RETURN
.endm

// Defines \name, for a caller in the split state. Only the call may use the
// return stack, since a signal handler's starts not far below.
.macro BACKSTOP_REPORT_SPLIT name, report, response
BACKSTOP_FUNCTION \name
  sub $BACKSTOP_SPLIT_RED_ZONE, %r14
  CFI_R14_IS DW_R14, BACKSTOP_SPLIT_RED_ZONE
  xchg %r14, %rsp
  CFI_TOGGLED BACKSTOP_SPLIT_RED_ZONE
  call \name\()_toggled
  xchg %r14, %rsp
  .cfi_def_cfa %rsp, 8
  CFI_R14_IS DW_R14, BACKSTOP_SPLIT_RED_ZONE
  add $BACKSTOP_SPLIT_RED_ZONE, %r14
  .cfi_restore %r14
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
  lea BACKSTOP_STUB_CALLER_SP + BACKSTOP_SPLIT_RED_ZONE(%rbp), %r9
  call *\report@GOTPCREL(%rip)
  BACKSTOP_RETURN
BACKSTOP_END \name\()_toggled
.endm
