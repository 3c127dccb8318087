//===- Interrupt.h - Running code in another thread -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An interrupt is sent as the signal with which glibc makes all threads change
// their user ID, because no program can block, catch or ignore that one through
// libc. The handler is installed at the first use, and passes glibc's own
// signals on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_INTERRUPT_H
#define BACKSTOP_CORE_INTERRUPT_H

#include "os/Lock.h"
#include "os/Threads.h"

#include <ucontext.h>

namespace backstop {

constexpr int InterruptSignal = 33;

enum class Interrupt : uint8_t {
  YieldFork,
  StopTheWorld,
  TakeBase,
  UnblockFaults,
  CheckFork,
  Count
};

/// A handler runs with all signals blocked.
using InterruptHandler = void (*)(ucontext_t &Context);

/// Installs \p Handler. Call it before each round of interrupt(), because libc
/// replaces the action when it makes its first thread.
void handleInterrupt(Interrupt Kind, InterruptHandler Handler);

/// Makes \p Target run the handler for \p Kind. Returns zero or an error.
long interrupt(ThreadId Target, Interrupt Kind);

/// Like interrupt(), but a system call that the target sleeps in starts again,
/// where it would fail with EINTR. So a timeout may start again too.
long interruptQuietly(ThreadId Target, Interrupt Kind);

/// Has the calling thread run the handler for \p Kind once, after a delay.
/// Returns an error, or a timer that must be passed to os::deleteTimer().
long interruptLater(Interrupt Kind, uint64_t Nanoseconds);

/// Gives the signal back to libc, and waits for the handlers to end. A copy of
/// the runtime that can be unloaded calls this early, or another copy might
/// come to pass libc's signals on to it.
void releaseInterrupts();

} // namespace backstop

#endif // BACKSTOP_CORE_INTERRUPT_H
