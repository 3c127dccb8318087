//===- Start.cpp - A module's constructors --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/diversify/DiversifyExports.h"

#pragma GCC visibility push(hidden)
extern "C" const char __backstop_diversify_start[];
#pragma GCC visibility pop

/// Only the linker script defines this symbol, so a link that would leave the
/// functions in order fails.
extern "C" void __backstop_diversify_init_v1() {
  asm("" : : "r"(__backstop_diversify_start));
}

/// The constructor of code that calls __backstop_diversify_return_address_v1.
extern "C" void __backstop_diversify_init_traces_v1(int, char **, char **Envp) {
  __backstop_diversify_start_v1(Envp);
}
