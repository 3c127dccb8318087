//===- Relays.S - Frames that only unwinders see --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These never run. Personality.cpp says what their unwind rules are for.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"

// The encoding of a pointer as a distance of four bytes.
#define RELATIVE 0x1b

// The return address is the value of rdx. An encrypted frame's rule makes that
// zero, so a profiler's trace that comes by at the wrong moment just ends here.
BACKSTOP_FUNCTION __backstop_diversify_search_relay
  .cfi_personality RELATIVE, __backstop_diversify_search_personality
  .cfi_def_cfa_offset 0
  .cfi_escape 0x16, 16, 2, 0x71, 0 // DW_CFA_val_expression rip, DW_OP_breg1 0
  ud2
BACKSTOP_END __backstop_diversify_search_relay

// The return address is in the slot of the frame before.
BACKSTOP_FUNCTION __backstop_diversify_landing_relay
  .cfi_personality RELATIVE, __backstop_diversify_landing_personality
  .cfi_def_cfa_offset 0
  ud2
BACKSTOP_END __backstop_diversify_landing_relay
