//===- Fork.cpp - Holding the heap across a fork --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Fork.h"
#include "core/Interrupt.h"
#include "core/Print.h"
#include "os/Process.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Process.h"
#include "services/heap/Allocator.h"
#include "services/heap/Mutex.h"
#include "services/heap/scan/SignalStacks.h"
#include "services/heap/scan/Waits.h"

#include <signal.h>

namespace backstop::heap {

namespace {
enum class Phase : uint16_t { Idle, Holding, Asked };

struct alignas(8) ForkState {
  Phase Is;
  uint16_t Turn;
  /// This is the process that has asked the fork to yield. Its signal does not
  /// pass to a child, so a thread there must ask again.
  uint32_t Asker;
};
} // namespace

static ForkState State;
/// This is the call of another fork handler that the asker has seen.
static os::SleepingCall ForkingCall;
static const ForkObserver *Observer;
BACKSTOP_ALWAYS_WRITTEN static int HeapProcess;

/// Guards the variables below, also while the heap is yielded.
static Mutex ForkMutex;
static ThreadId Forking;
static uint64_t PauseNanoseconds;
static bool InterruptWasBlocked, HasYieldedInChild, IsYielding;

/// This is the lockDepth() of a forking thread that is not allocating: one for
/// ForkMutex and one for lockEverything().
constexpr unsigned ForkingDepth = 2;

/// Counts this thread's forks for which the heap could not be locked.
static thread_local unsigned UnpreparedForks;

void lockForFork() {
  ForkMutex.lock();
  lockEverything();
}

void unlockAfterFork() {
  unlockEverything();
  ForkMutex.unlock();
}

bool isHeapProcess() { return os::processId() == HeapProcess; }

bool hasYieldedInChild() { return HasYieldedInChild; }

static ForkState loadState() {
  ForkState Now;
  __atomic_load(&State, &Now, __ATOMIC_ACQUIRE);
  return Now;
}

static bool changeState(ForkState From, ForkState To) {
  return __atomic_compare_exchange(&State, &From, &To, false, __ATOMIC_ACQ_REL,
                                   __ATOMIC_ACQUIRE);
}

static void startTurn(Phase Next) {
  ForkState New = {Next, uint16_t(loadState().Turn + 1), 0};
  __atomic_store(&State, &New, __ATOMIC_RELEASE);
}

/// Blocks or unblocks the interrupt signal, which libc would refuse to do.
/// Returns whether it was blocked before.
static bool maskInterrupt(int How) {
  const SignalSet Only = signalBit(InterruptSignal);
  SignalSet Old = 0;
  os::changeSignalMask(How, &Only, &Old);
  return Old & Only;
}

void yieldFork(uint64_t MaxPause) {
  // A second interrupt may arrive during the first one's yield.
  if (loadState().Is == Phase::Idle || IsYielding)
    return;
  IsYielding = true;
  // Another fork handler may be in the allocator. Then the waiter asks again.
  if (lockDepth() == ForkingDepth) {
    HasYieldedInChild = uint32_t(os::processId()) != Forking.Process;
    if (Observer && !HasYieldedInChild)
      Observer->BeforeYield();
    // Another thread's allocation may need this one to stop for a scan.
    maskInterrupt(SIG_UNBLOCK);
    unlockEverything();
    os::sleepFor(PauseNanoseconds);
    // A waiter may need longer, if it allocates much or the machine is busy.
    PauseNanoseconds = min(2 * PauseNanoseconds, MaxPause);
    lockEverything();
    maskInterrupt(SIG_BLOCK);
    if (Observer && !HasYieldedInChild)
      Observer->AfterYield();
  }
  IsYielding = false;
  startTurn(Phase::Holding);
}

static void yieldHeap(ucontext_t &Context) {
  const os::SleepingCall Call = ForkingCall;
  const uint64_t Start = os::readClock();
  if (loadState().Is == Phase::Asked)
    yieldFork(128 * Millisecond);
  hideInterrupt(Context, Call, Start);
}

void observeForks(const ForkObserver &New) { Observer = &New; }

ForkTurn currentForkTurn() { return __builtin_bit_cast(ForkTurn, loadState()); }

void askForkToYield(ForkTurn Turn) {
  const auto Seen = __builtin_bit_cast(ForkState, Turn);
  if (Seen.Is == Phase::Idle)
    return;
  const uint32_t Process = os::processId();
  const ForkState Wanted = {Phase::Asked, Seen.Turn, Process};
  if (Seen.Asker == Process || !changeState(Seen, Wanted))
    return;
  // An earlier handler may have started this thread in the child, where the
  // forking thread is the main one.
  const ThreadId Target =
      Process == Forking.Process ? Forking : ThreadId{Process, Process};
  handleInterrupt(Interrupt::YieldFork, yieldHeap);
  ForkingCall = os::findSleepingCall(Target.Thread);
  if (failed(interrupt(Target, Interrupt::YieldFork)))
    changeState(Wanted, Seen);
}

void prepareFork() {
  // A signal handler may fork, but cannot wait for the code it has interrupted.
  if (lockDepth() || !beforeFork()) {
    ++UnpreparedForks;
    if (Observer)
      Observer->BeforeUnprepared();
    return;
  }
  Forking = ThreadId::current();
  HasYieldedInChild = false;
  PauseNanoseconds = Millisecond;
  InterruptWasBlocked = maskInterrupt(SIG_UNBLOCK);
  startTurn(Phase::Holding);
}

void resumeParent() {
  if (UnpreparedForks) {
    --UnpreparedForks;
    if (Observer)
      Observer->AfterUnprepared();
    return;
  }
  // A signal that is on its way must not reach the program after the fork.
  for (ForkState Now; (Now = loadState()).Is == Phase::Asked ||
                      !changeState(Now, {Phase::Idle, Now.Turn, 0});) {
    maskInterrupt(SIG_UNBLOCK);
    os::sleepFor(50 * Microsecond);
  }
  if (InterruptWasBlocked)
    maskInterrupt(SIG_BLOCK);
  afterForkInParent();
}

void resumeChild() {
  forgetOtherSignalStacks();
  if (UnpreparedForks) {
    --UnpreparedForks;
    return afterUnpreparedFork();
  }
  HeapProcess = os::processId();
  startTurn(Phase::Idle);
  if (InterruptWasBlocked)
    maskInterrupt(SIG_BLOCK);
  afterForkInChild();
}

void registerForkHandlers() {
  if (HeapProcess)
    return;
  HeapProcess = os::processId();
  // Unlike those of pthread_atfork, these outlast the module's destructors.
  if (libc::registerForkHandlers(prepareFork, resumeParent, resumeChild))
    fatal("out-of-memory", "cannot register the allocator's fork handlers");
}

} // namespace backstop::heap
