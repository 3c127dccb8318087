//===- SignalsLibrary.cpp - Keeping the fault filter in front -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library's stand-ins for sigaction and signal. An executable that the
// driver has linked may have its own, which call these as they would libc's.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "os/glibc/Signals.h"

using namespace backstop;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" SignalFunction bsd_signal;

BACKSTOP_EXPORT int sigaction(int Signal, const SignalAction *New,
                              SignalAction *Old) noexcept {
  if (executableInterposesSignals())
    return libc::sigaction(Signal, New, Old);
  return __backstop_sigaction_v1(libc::sigaction, Signal, New, Old);
}

BACKSTOP_EXPORT sighandler_t signal(int Signal, sighandler_t Handler) noexcept {
  if (executableInterposesSignals())
    return bsd_signal(Signal, Handler);
  return __backstop_signal_v1(bsd_signal, Signal, Handler);
}

BACKSTOP_EXPORT sighandler_t __sysv_signal(int Signal,
                                           sighandler_t Handler) noexcept {
  return __backstop_sysv_signal_v1(Signal, Handler);
}
BACKSTOP_EXPORT
__attribute__((alias("__sysv_signal"))) decltype(sysv_signal) sysv_signal;
// NOLINTEND(readability-identifier-naming)
