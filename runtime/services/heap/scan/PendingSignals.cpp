//===- PendingSignals.cpp - The program's signals during a stop -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/PendingSignals.h"
#include "core/Interrupt.h"
#include "os/glibc/Process.h"
#include "os/glibc/Signals.h"

namespace backstop::heap {

static bool IsMainStopped;
static SignalSet AlwaysBlocked;
/// This starts at zero, since GNU ld cannot combine initialised thread-local
/// data with a program's over-aligned data.
static thread_local SignalSet LatestUnblocked;

static os::KernelAction actionOf(int Signal) {
  os::KernelAction Action = {};
  os::changeSignalAction(Signal, nullptr, &Action);
  return Action;
}

SignalSet signalsToBlock() {
  constexpr SignalSet IgnoredByDefault =
      signalBit(SIGCHLD) | signalBit(SIGURG) | signalBit(SIGWINCH);
  SignalSet Blocked = AllSignals;
  for (int Signal = 1; Signal <= SIGSYS && !libc::isSingleThreaded();
       ++Signal) {
    const os::KernelAction Action = actionOf(Signal);
    if (Action.Handler == SIG_IGN ||
        (Action.Handler == SIG_DFL && IgnoredByDefault & signalBit(Signal)))
      Blocked &= ~signalBit(Signal);
  }
  LatestUnblocked = AllSignals & ~(Blocked | AlwaysBlocked);
  return latestSignalsToBlock();
}

SignalSet latestSignalsToBlock() { return AllSignals & ~LatestUnblocked; }

static bool hasHandler(const os::KernelAction &Action) {
  return uintptr_t(Action.Handler) > uintptr_t(SIG_IGN);
}

SignalSet handledSignals(unsigned Flags) {
  SignalSet Handled = 0;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (const os::KernelAction Action = actionOf(Signal);
        hasHandler(Action) && (Action.Flags & Flags) == Flags)
      Handled |= signalBit(Signal);
  return Handled & ~libc::OwnSignals;
}

bool noteNewHandlers(SignalSet Blocked) {
  const SignalSet New = signalsToBlock() & ~Blocked;
  AlwaysBlocked |= New;
  return New;
}

void noteStopped(ThreadId Self, bool IsStopped) {
  if (Self.Thread == Self.Process)
    __atomic_store_n(&IsMainStopped, IsStopped, __ATOMIC_SEQ_CST);
}

/// Moves \p Signal to the thread's own queue. Fails if another has taken it.
static bool claim(ThreadId Self, int Signal) {
  // Real-time signals have an order, which this would upset.
  if (Signal >= InterruptSignal - 1)
    return true;
  siginfo_t Info;
  return os::takePendingSignal(signalBit(Signal), &Info) == Signal &&
         (!failed(os::signalThread(Self, Signal, Info)) ||
          !failed(os::signalThread(Self, Signal)));
}

PendingAction claimPendingSignals(ThreadId Self, SignalSet Blocked) {
  auto FindPending = [&] {
    return os::pendingSignals() & ~Blocked & ~signalBit(InterruptSignal);
  };
  const bool IsMain = Self.Thread == Self.Process;
  SignalSet Pending = FindPending();
  for (unsigned Pauses = 0;
       Pending && !IsMain &&
       __atomic_load_n(&IsMainStopped, __ATOMIC_SEQ_CST) && Pauses < 1000;
       ++Pauses) {
    os::sleepFor(50 * Microsecond);
    Pending = FindPending();
  }

  PendingAction Result = PendingAction::None;
  for (; Pending; Pending &= Pending - 1) {
    const int Signal = __builtin_ctzl(Pending) + 1;
    const os::KernelAction Action = actionOf(Signal);
    if (hasHandler(Action) && claim(Self, Signal))
      Result =
          max(Result, Action.Flags & SA_RESTART ? PendingAction::Restarting
                                                : PendingAction::Interrupting);
  }
  return Result;
}

} // namespace backstop::heap
