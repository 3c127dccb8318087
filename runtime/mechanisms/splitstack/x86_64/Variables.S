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

#include "abi/SplitStack.h"
#include "arch/x86_64/Asm.inc"

.macro VARIABLE name, bytes
  .globl __backstop_splitstack_\name
  .hidden __backstop_splitstack_\name
  .type __backstop_splitstack_\name, @object
  .size __backstop_splitstack_\name, \bytes
__backstop_splitstack_\name:
  .zero \bytes
.endm

  // This is the section of BACKSTOP_SEALED_AT_START_UP.
  .section .sbss, "aw", @nobits
  .balign BACKSTOP_VARIABLES_ALIGNMENT
  VARIABLE variables, 0
  .org BACKSTOP_VARIABLE_ORIGIN
  VARIABLE origin, 8
  .org BACKSTOP_VARIABLE_START
  VARIABLE start, 8
  .org BACKSTOP_VARIABLE_SIZE
  VARIABLE size, 8
  .org BACKSTOP_VARIABLE_BOUND
  VARIABLE bound, 8
  .irp name, low, high, thread
  VARIABLE \name, 8
  .endr
  VARIABLE ready, 1
  .balign BACKSTOP_VARIABLES_ALIGNMENT
