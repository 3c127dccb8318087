//===- Variables.S - A module's read-only page ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Holds the Variables of Module.h, and gives each member that assembly reads a
// symbol of its own.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

.macro VARIABLE name, bytes
  .globl __backstop_splitstack_\name
  .hidden __backstop_splitstack_\name
  .type __backstop_splitstack_\name, @object
  .size __backstop_splitstack_\name, \bytes
__backstop_splitstack_\name:
  .zero \bytes
.endm

  .bss
  .p2align 12
  VARIABLE variables, 0
  .irp name, origin, start, size, bound, low, high, thread
  VARIABLE \name, 8
  .endr
  VARIABLE ready, 1
  .p2align 12
