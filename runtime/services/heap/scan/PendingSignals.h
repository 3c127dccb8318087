//===- PendingSignals.h - The program's signals during a stop ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A signal that arrives while the threads are stopped has to interrupt the
// system call of the thread that handles it, and no other. Linux would have
// picked the main thread if it could, and programs rely on that.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_PENDINGSIGNALS_H
#define BACKSTOP_SERVICES_HEAP_SCAN_PENDINGSIGNALS_H

#include "os/Signals.h"

namespace backstop::heap {

/// Returns all signals but those that the program ignores. Linux drops such a
/// signal at once, unless its thread has it blocked. Then it wakes another
/// thread, and may interrupt that one's call.
SignalSet signalsToBlock();

/// Returns what that has last returned in this thread, without a system call.
SignalSet latestSignalsToBlock();

/// Returns the signals for which the program has a handler with all of \p
/// Flags.
SignalSet handledSignals(unsigned Flags = 0);

/// Whether the program has stopped ignoring a signal since signalsToBlock() has
/// returned \p Blocked. Such a signal is always blocked from then on.
bool noteNewHandlers(SignalSet Blocked);

/// A thread calls this, with all signals blocked, when it stops, and again when
/// it has claimed its signals.
void noteStopped(ThreadId Self, bool IsStopped);

/// Says whether a handler is about to run, and if it has SA_RESTART.
enum class PendingAction { None, Restarting, Interrupting };

/// A thread calls this before it goes on under the mask \p Blocked. The pending
/// signals that it will handle become its own.
PendingAction claimPendingSignals(ThreadId Self, SignalSet Blocked);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_PENDINGSIGNALS_H
