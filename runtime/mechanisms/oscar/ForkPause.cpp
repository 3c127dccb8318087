//===- ForkPause.cpp - Stopping the other threads for a fork --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ForkPause.h"
#include "arch/x86_64/Context.h"
#include "core/Interrupt.h"
#include "core/Print.h"
#include "mechanisms/oscar/Limits.h"
#include "os/glibc/Process.h"
#include "services/heap/scan/StoppedWorld.h"
#include "services/heap/scan/Waits.h"

namespace backstop::oscar {

namespace {
/// Lets a StoppedWorld last from one fork handler to another.
struct Pause {
  static void *operator new(size_t, void *Place) { return Place; }

  heap::StoppedWorld World{900 * Millisecond, heap::latestSignalsToBlock()};
  long Timer = -EINVAL;
  unsigned Ticks = 0;
  YieldFunction *Yield = nullptr;
};
} // namespace

alignas(Pause) static char Storage[sizeof(Pause)];
/// A late signal must not find the pause of another thread's fork.
static thread_local Pause *Current;
static thread_local unsigned Stalls;

static void warnOfRunningThreads(const char *Why) {
  if (static bool HasWarned; isFirstTime(HasWarned))
    warn("a child may miss what other threads write to the heap during a fork, "
         "because they cannot be stopped: %s",
         Why);
}

void resetStalls() { Stalls = 0; }

bool pauseOtherThreads() {
  if (libc::isSingleThreaded())
    return true;
  Current = new (Storage) Pause;
  const char *Failure = Current->World.failure();
  // libc does not tell when the other threads have all ended.
  bool HasStoppedAny = false;
  Current->World.forEachContext([&](uintptr_t) { HasStoppedAny = true; });
  if (Failure || !HasStoppedAny)
    resumeOtherThreads();
  if (Failure)
    warnOfRunningThreads(Failure);
  return !Failure;
}

static void stopTimer() {
  if (!failed(Current->Timer))
    os::deleteTimer(Current->Timer);
}

/// A lock that is often held needs many short pauses. But stopping its holder
/// may make that begin a sleep again, which the pauses have to outlast in the
/// end.
static uint64_t longestPause(unsigned Stalls) {
  return Millisecond << min(Stalls / 8, 16U);
}

static void checkProgress(ucontext_t &Context) {
  // Code that waits by spinning makes no system call.
  constexpr unsigned MaxTicks = 100;
  const uint64_t Start = os::readClock();
  if (Current && (arch::wasInSystemCall(Context.uc_mcontext) ||
                  ++Current->Ticks >= MaxTicks))
    Current->Yield(longestPause(++Stalls));
  if (Current && !watchForStall(Current->Yield))
    Current->Yield(/*Nanoseconds=*/0);
  heap::hideInterrupt(Context, {}, Start);
}

bool watchForStall(YieldFunction *Yield) {
  if (!Current)
    return true;
  stopTimer();
  Current->Yield = Yield;
  handleInterrupt(Interrupt::CheckFork, checkProgress);
  Current->Timer = interruptLater(Interrupt::CheckFork, 5 * Millisecond);
  if (failed(Current->Timer))
    warnOfRunningThreads("the system refuses a timer");
  return !failed(Current->Timer);
}

static void endPause() {
  Current->~Pause();
  Current = nullptr;
}

void resumeOtherThreads() {
  if (!Current)
    return;
  stopTimer();
  endPause();
}

void forgetOtherThreads() {
  if (!Current)
    return;
  heap::StoppedWorld::forgetThreads();
  endPause();
}

} // namespace backstop::oscar
