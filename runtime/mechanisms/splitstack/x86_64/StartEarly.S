//===- StartEarly.S - A native entry before start-up ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every register is kept, the vectors too, since Early.cpp may reach libc.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

BACKSTOP_FUNCTION __backstop_splitstack_start_early
  _CET_ENDBR
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  BACKSTOP_CALL_KEEPING_VECTORS __backstop_splitstack_serve_early
  BACKSTOP_RETURN
BACKSTOP_END __backstop_splitstack_start_early
