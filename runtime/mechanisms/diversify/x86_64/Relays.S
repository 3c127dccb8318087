//===- Relays.S - Frames that only unwinders see --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These never run. Personality.cpp says what their unwind rules are for.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

// The encoding of a pointer as a distance of four bytes.
#define RELATIVE 0x1b

// The return address is the value of r11. An encrypted frame's rule makes that
// zero, so a profiler's trace that comes by at the wrong moment just ends here.
BACKSTOP_FUNCTION __backstop_diversify_search_relay
  .cfi_personality RELATIVE, __backstop_diversify_search_personality
  .cfi_def_cfa_offset 0
  .cfi_escape 0x16, 16, 2, 0x7b, 0 // DW_CFA_val_expression rip: breg11 0
  ud2
BACKSTOP_END __backstop_diversify_search_relay

// The same for the nongnu libunwind, which lets a personality routine set only
// rax and rdx. The address is zero for as long as the slot leads here.
BACKSTOP_FUNCTION __backstop_diversify_nongnu_search_relay
  .cfi_personality RELATIVE, __backstop_diversify_search_personality
  .cfi_def_cfa_offset 0
  // DW_CFA_val_expression rip: lit8 minus deref, breg16 0, ne, breg1 0, mul
  .cfi_escape 0x16, 16, 9, 0x38, 0x1c, 0x06, 0x80, 0, 0x2e, 0x71, 0, 0x1e
  ud2
BACKSTOP_END __backstop_diversify_nongnu_search_relay

// The return address is in the slot of the frame before.
BACKSTOP_FUNCTION __backstop_diversify_landing_relay
  .cfi_personality RELATIVE, __backstop_diversify_landing_personality
  .cfi_def_cfa_offset 0
  ud2
BACKSTOP_END __backstop_diversify_landing_relay
