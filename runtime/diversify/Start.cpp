//===- Start.cpp - A module's constructors --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "diversify/Interface.h"

#pragma GCC visibility push(hidden)
extern "C" const char __backstop_diversify_start[], __backstop_diversify_end[];
#pragma GCC visibility pop

/// Only the linker script defines these, so a link that would leave the
/// functions in order fails.
extern "C" void __backstop_diversify_init_v1() {
  asm("" : : "r"(__backstop_diversify_start));
}

extern "C" void __backstop_diversify_init_xor_v1(int, char **, char **Envp) {
  __backstop_diversify_draw_keys_v1(uintptr_t(__backstop_diversify_start),
                                    uintptr_t(__backstop_diversify_end), Envp);
}
