//===- Wrapper.h - Wrappers for the linker's --wrap -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_WRAPPER_H
#define BACKSTOP_CORE_WRAPPER_H

#include "core/Hooks.h"

/// Declares the real function \p Name, and starts the definition of its
/// wrapper. That is weak, in case the program wraps the same name.
#define BACKSTOP_WRAPPER(Result, Name, ...)                                    \
  Result __real_##Name(__VA_ARGS__);                                           \
  __attribute__((weak)) Result __wrap_##Name(__VA_ARGS__)

/// A stand-in is linked whether or not the program uses it. This says that the
/// one for \p Name, which is the function \p StandIn, calls announceCall().
#define BACKSTOP_ANNOUNCES_CALLS(Name, StandIn)                                \
  extern "C" __attribute__((visibility("hidden"), alias(#StandIn))) void       \
  __backstop_announcing_##Name();

inline void announceCall() {
  for (auto *Run : backstop::hook::RiskingFaults)
    Run();
}

#endif // BACKSTOP_CORE_WRAPPER_H
