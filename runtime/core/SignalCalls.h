//===- SignalCalls.h - Less common calls for signals ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libc makes these without calling sigaction or sigprocmask. Each stand-in here
// is expressed in terms of those two, so the runtime sees what it does.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SIGNALCALLS_H
#define BACKSTOP_CORE_SIGNALCALLS_H

#include "base/Base.h"

#include <signal.h>

BACKSTOP_EXPORT sighandler_t __backstop_sigset_v1(int Signal,
                                                  sighandler_t Wanted);
BACKSTOP_EXPORT int __backstop_sigignore_v1(int Signal);

/// Stands in for sighold or sigrelse, according to \p How.
BACKSTOP_EXPORT int __backstop_mask_signal_v1(int How, int Signal);

/// Stands in for sigblock or sigsetmask, according to \p How.
BACKSTOP_EXPORT int __backstop_change_short_mask_v1(int How, int Mask);

/// Stands in for libc's syscall, if that is to set a signal's action.
BACKSTOP_EXPORT long __backstop_sigaction_call_v1(long A, long B, long C,
                                                  long D);

#endif // BACKSTOP_CORE_SIGNALCALLS_H
