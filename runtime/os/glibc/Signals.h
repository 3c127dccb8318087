//===- Signals.h - glibc's private names for signals ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_GLIBC_SIGNALS_H
#define BACKSTOP_OS_GLIBC_SIGNALS_H

#include "os/Signals.h"

#include <setjmp.h>

extern "C" {
int __sigaction(int, const struct sigaction *, struct sigaction *);
int __sigprocmask(int, const sigset_t *, sigset_t *);
int __pthread_sigmask(int, const sigset_t *, sigset_t *);
}

namespace backstop::libc {

/// This is libc's own sigaction, reached by a name that nobody interposes.
// NOLINTNEXTLINE(readability-identifier-naming)
static constexpr auto &sigaction = __sigaction;

// Only a static libc offers these two functions by such names.
static constexpr auto &StaticSigprocmask = __sigprocmask;
static constexpr auto &StaticPthreadSigmask = __pthread_sigmask;

/// libc cancels threads and changes their IDs with these signals.
constexpr int CancelSignal = 32, SetIdSignal = 33;
constexpr SignalSet OwnSignals =
    signalBit(CancelSignal) | signalBit(SetIdSignal);

// The kernel uses only the first word of libc's set of signals.
BACKSTOP_INLINE SignalSet &kernelSet(sigset_t &Set) { return Set.__val[0]; }
BACKSTOP_INLINE const SignalSet &kernelSet(const sigset_t &Set) {
  return Set.__val[0];
}

/// The mask that a jump to \p Target restores, or null.
BACKSTOP_INLINE sigset_t *savedMaskOf(sigjmp_buf Target) {
  return Target->__mask_was_saved ? &Target->__saved_mask : nullptr;
}

} // namespace backstop::libc

#endif // BACKSTOP_OS_GLIBC_SIGNALS_H
