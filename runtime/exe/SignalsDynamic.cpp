//===- SignalsDynamic.cpp - Signal functions of a dynamic executable ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Defines sigaction and signal ahead of libc's. They are weak: if the program
// has its own, its handlers displace the runtime's.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "core/StartUp.h"

#include <dlfcn.h>

using namespace backstop;

// A sanitizer's interceptors, if one is linked in.
extern "C" __attribute__((weak)) SigactionFunction ___interceptor_sigaction;
extern "C" __attribute__((weak)) SignalFunction ___interceptor_signal;

/// The look-up is done ahead of time because dlsym is not safe in a signal
/// handler.
BACKSTOP_START_UP_STEP(FindSuccessors, findSignalSuccessors) {
  __backstop_set_signal_successors_v1(
      reinterpret_cast<SigactionFunction *>(dlsym(RTLD_NEXT, "sigaction")),
      reinterpret_cast<SignalFunction *>(dlsym(RTLD_NEXT, "signal")));
}

// compiler-rt's definitions are weak too, and jump to these names so that
// another tool can step in. Both run whichever of the two the linker picks.
BACKSTOP_EXPORT int __interceptor_sigaction(int Signal, const SignalAction *New,
                                            SignalAction *Old) noexcept {
  return __backstop_sigaction_v1(___interceptor_sigaction, Signal, New, Old);
}

BACKSTOP_EXPORT sighandler_t
__interceptor_signal(int Signal, sighandler_t Handler) noexcept {
  return __backstop_signal_v1(___interceptor_signal, Signal, Handler);
}

BACKSTOP_EXPORT __attribute__((weak)) sighandler_t
__sysv_signal(int Signal, sighandler_t Handler) noexcept {
  return __backstop_sysv_signal_v1(Signal, Handler);
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak, alias("__interceptor_sigaction"))) int
sigaction(int, const SignalAction *, SignalAction *) noexcept;
BACKSTOP_EXPORT
__attribute__((weak, alias("__interceptor_signal"))) decltype(signal) signal;
BACKSTOP_EXPORT
__attribute__((weak, alias("__sysv_signal"))) decltype(sysv_signal) sysv_signal;
// NOLINTEND(readability-identifier-naming)
