//===- OlderThreads.cpp - Give every thread the base ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread that is older than the mirror gets the base when it first enters
// protected code. But a fibre can take protected frames to a thread that never
// has, and one whose stack is part of a thread's gives no sign of itself. So
// when a library starts, each of those threads is interrupted to set its base.
//
// A signal would set some sleeping threads back. They are left alone until code
// runs on a stack that is no thread's own, and meanwhile get the base if they
// fault for want of it. So do all threads, if they cannot be listed.
//
//===----------------------------------------------------------------------===//

#include "core/Interrupt.h"
#include "core/Module.h"
#include "os/InterruptedCall.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Header.h"
#include "services/mirror/threads/ThreadList.h"

using namespace backstop;

/// How many interrupts have yet to be handled.
static int Unanswered;

static void takeBase(ucontext_t &) {
  // A thread may have a use of its own for the base, and never enter.
  if (classifyBase() == BaseState::Unset)
    provideBase();
  forgetOrigin(ThreadDepth);
  __atomic_sub_fetch(&Unanswered, 1, __ATOMIC_RELEASE);
}

/// A thread that is stopped answers before it runs anything else, so this need
/// not wait for long.
static void awaitAnswers() {
  for (uint64_t Pause = 50 * Microsecond;
       Pause < 100 * Millisecond &&
       __atomic_load_n(&Unanswered, __ATOMIC_ACQUIRE) > 0;
       Pause *= 2)
    os::sleepOnClock(Pause);
}

/// Returns a number that changes when the set of threads does.
static uint64_t fingerprintThreads() {
  uint64_t Sum = 0;
  forEachKnownThread([&](uint64_t Id) { Sum += Id * Id; });
  return Sum;
}

static bool isBetterLeftAlone(uint32_t Thread) {
  // A thread that is awake may be sending too. Only code that stays loaded can
  // finish that for it.
  return os::wouldLoseProgress(Thread, /*IfAwake=*/!staysLoaded()) &&
         !mayBlockFaults(Thread);
}

/// Returns whether it has reached every thread.
static bool interruptOthers(bool MayLeaveSome) {
  const ThreadId Self = ThreadId::current();
  bool HasLeftAny = false;
  auto Reach = [&](uint32_t Id) {
    if (Id == Self.Thread)
      return;
    if (MayLeaveSome && isBetterLeftAlone(Id)) {
      HasLeftAny = true;
      return;
    }
    handleInterrupt(Interrupt::TakeBase, takeBase);
    if (!interruptQuietly({Self.Process, Id}, Interrupt::TakeBase))
      __atomic_add_fetch(&Unanswered, 1, __ATOMIC_RELAXED);
  };
  // A thread can be starting another, which inherits what it had before.
  constexpr int MostRounds = 4;
  for (int Round = 0; Round < MostRounds; ++Round) {
    const uint64_t Before = fingerprintThreads();
    __atomic_store_n(&Unanswered, 0, __ATOMIC_RELAXED);
    if (failed(forEachKnownThread(Reach)))
      return false;
    awaitAnswers();
    if (fingerprintThreads() == Before)
      break;
  }
  if (!staysLoaded() && __atomic_load_n(&Unanswered, __ATOMIC_ACQUIRE) <= 0)
    releaseInterrupts();
  return !HasLeftAny;
}

/// Returns whether every thread now has the base.
__attribute__((noinline)) static bool reachOlderThreads(bool MayLeaveSome) {
  MirrorHeader &Header = headerOf(processOrigin());
  bool IsDone = !Header.HasOlderThreads || Header.HasReachedOlderThreads;
  if (IsDone || (MayLeaveSome && hasTakenPrecaution()))
    return IsDone;
  changeAlone(Header.Writer, [&] {
    IsDone = Header.HasReachedOlderThreads || interruptOthers(MayLeaveSome);
    __atomic_store_n(&Header.HasReachedOlderThreads, IsDone || !MayLeaveSome,
                     __ATOMIC_RELEASE);
  });
  return IsDone;
}

void __backstop_mirror_reach_older_threads_v1() {
  // Frames on a signal stack stay with their thread.
  if (!os::isOnSignalStack() && !reachOlderThreads(/*MayLeaveSome=*/false))
    __backstop_mirror_expect_deep_stacks_v1();
  forgetOrigin(MappingDepth);
}

void __backstop_mirror_expect_fibres_v1() {
  if (!reachOlderThreads(/*MayLeaveSome=*/true))
    catchFaultsAsPrecaution();
  forgetOrigin(ObtainDepth);
}
