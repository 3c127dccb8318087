//===- EnterEarly.S - An ifunc resolver's first call ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected ifunc resolvers call this from their prologue. It needs neither
// relocations nor thread-local storage. Every register is kept: the callee uses
// only general ones.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

BACKSTOP_FUNCTION __backstop_shadowstack_enter_early
  _CET_ENDBR
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  call __backstop_shadowstack_require_early_slots
  BACKSTOP_RETURN
BACKSTOP_END __backstop_shadowstack_enter_early
