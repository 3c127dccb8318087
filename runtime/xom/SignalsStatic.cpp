//===- SignalsStatic.cpp - Signal functions of a static executable --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver links a static program with --wrap.
//
//===----------------------------------------------------------------------===//

#include <signal.h>

extern "C" {
int __real_sigaction(int, const struct sigaction *, struct sigaction *);
sighandler_t __real_signal(int, sighandler_t);

__attribute__((weak)) int __wrap_sigaction(int Signal,
                                           const struct sigaction *New,
                                           struct sigaction *Old) {
  return __real_sigaction(Signal, New, Old);
}

__attribute__((weak)) sighandler_t __wrap_signal(int Signal,
                                                 sighandler_t Handler) {
  return __real_signal(Signal, Handler);
}
}
