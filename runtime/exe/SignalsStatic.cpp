//===- SignalsStatic.cpp - Signal functions of a static executable --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program has no next definition to look up, so the driver links it
// with --wrap. The wrappers are weak, in case the program wraps the same names.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"

using namespace backstop;

extern "C" {
SigactionFunction __real_sigaction;
SignalFunction __real_signal;

__attribute__((weak)) int __wrap_sigaction(int Signal, const SignalAction *New,
                                           SignalAction *Old) {
  return __backstop_sigaction_v1(__real_sigaction, Signal, New, Old);
}

__attribute__((weak)) sighandler_t __wrap_signal(int Signal,
                                                 sighandler_t Handler) {
  return __backstop_signal_v1(__real_signal, Signal, Handler);
}

/// Needs no wrapping: it displaces a member of libc that holds nothing else.
__attribute__((weak)) sighandler_t
__sysv_signal(int Signal, sighandler_t Handler) noexcept {
  return __backstop_sysv_signal_v1(Signal, Handler);
}

// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((weak, alias("__sysv_signal"))) decltype(sysv_signal) sysv_signal;
}
