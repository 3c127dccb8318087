//===- ThreadCreate.cpp - Starting threads for the interposers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A new thread inherits %gs, so it is protected whoever creates it. Threads
// that start here also have their shadow given back when they end.
//
//===----------------------------------------------------------------------===//

#include "core/AddressLimit.h"
#include "core/Hooks.h"
#include "os/Memory.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/Shrink.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

namespace {
/// Whether a new thread has slots. Its creator waits for that where they could
/// be lacking, so as to fail as it would for want of a stack. Any other value
/// is the ID of a thread that has none, and is ending.
enum Verdict : uint32_t { Pending, Started = UINT32_MAX };

/// Carries the program's start routine to the new thread.
struct Launch {
  void *Routine; ///< Null while the record is free.
  void *Argument;
  Verdict *Answer; ///< Null if the creator does not wait.
  SignalSet FaultMask;
};
} // namespace

/// Threads that wait for their first time slice beyond these get a page each.
static constexpr size_t PoolSize = 64;
static Launch Pool[PoolSize];

static Launch *acquire(void *Routine, void *Argument, Verdict *Answer) {
  for (Launch &Record : Pool) {
    void *Free = nullptr;
    if (Routine &&
        __atomic_compare_exchange_n(&Record.Routine, &Free, Routine, false,
                                    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
      Record.Argument = Argument;
      Record.Answer = Answer;
      Record.FaultMask = saveFaultMask();
      return &Record;
    }
  }
  long Page = os::map(0, PageSize, PROT_READ | PROT_WRITE);
  if (failed(Page))
    return nullptr;
  auto *Record = reinterpret_cast<Launch *>(Page);
  *Record = {Routine, Argument, Answer, saveFaultMask()};
  return Record;
}

static void release(Launch *Record) {
  if (uintptr_t(Record) - uintptr_t(Pool) >= sizeof(Pool)) {
    os::unmap(uintptr_t(Record), PageSize);
    return;
  }
  Record->Argument = nullptr; // A leak checker would count it as a reference.
  __atomic_store_n(&Record->Routine, nullptr, __ATOMIC_RELEASE);
}

/// This is out of line so that its locals do not prevent the tail call below.
__attribute__((noinline)) static void runThreadHooks() {
  for (auto *Run : hook::ThreadStarted)
    Run();
}

/// Tells the creator whether the calling thread has slots, and returns that.
__attribute__((noinline)) static bool answer(Verdict *To) {
  const bool HasSlots = !mapOwnStack();
  if (!HasSlots)
    pthread_detach(pthread_self());
  __atomic_store_n(To, HasSlots ? Started : Verdict(os::threadId()),
                   __ATOMIC_RELEASE);
  os::futexWake(To, 1);
  return HasSlots;
}

/// Ends in a tail call, so it leaves no unprotected frame behind.
template <typename Result> static Result runThread(void *Record) {
  Launch Copy = *static_cast<Launch *>(Record);
  release(static_cast<Launch *>(Record));
  if (Copy.Answer && !answer(Copy.Answer))
    return {};
  inheritFaultMask(Copy.FaultMask);
  adoptThread();
  runThreadHooks();
  return reinterpret_cast<Result (*)(void *)>(Copy.Routine)(Copy.Argument);
}

__attribute__((noinline)) static bool mayLackSlots() {
  return !isWhole(processOrigin());
}

/// Calls \p Create with the record for a new thread. That returns zero if it
/// succeeds, and so does this. \p NoRoom is its error for a lack of memory.
template <typename Function>
static int launch(void *Routine, void *Argument, int NoRoom, Function Create) {
  // An early caller's thread would have no mirror to inherit.
  __backstop_mirror_start_by_default_v2(nullptr);
  for (auto *Run : hook::CreatingThread)
    Run();
  Verdict Answer = mayLackSlots() ? Pending : Started;
  forgetOrigin(ThreadDepth);
  Launch *Record =
      acquire(Routine, Argument, Answer == Pending ? &Answer : nullptr);
  if (!Record)
    return NoRoom;
  if (int Error = requestRoom(
          PageSize, [&] { return Create(Record); },
          [&](int Result) { return Result == NoRoom; })) {
    release(Record);
    return Error == NoRoom && adaptToUnseenLimit()
               ? launch(Routine, Argument, NoRoom, Create)
               : Error;
  }
  while (__atomic_load_n(&Answer, __ATOMIC_ACQUIRE) == Pending)
    os::futexWait(&Answer, Pending);
  if (Answer == Started)
    return 0;
  // The caller may free the stack that it has given the thread.
  while (!os::signalThread({ThreadId::current().Process, Answer}, /*Signal=*/0))
    os::sleepOnClock(50 * Microsecond);
  return NoRoom;
}

int __backstop_mirror_pthread_create_v1(decltype(pthread_create) *Next,
                                        pthread_t *Thread,
                                        const pthread_attr_t *Attributes,
                                        void *(*Routine)(void *),
                                        void *Argument) {
  if (runsWithoutMirror())
    return Next(Thread, Attributes, Routine, Argument);
  return launch(reinterpret_cast<void *>(Routine), Argument, EAGAIN,
                [&](Launch *Record) {
                  return Next(Thread, Attributes, runThread<void *>, Record);
                });
}

int __backstop_mirror_thrd_create_v1(decltype(thrd_create) *Next,
                                     thrd_t *Thread, thrd_start_t Routine,
                                     void *Argument) {
  if (runsWithoutMirror())
    return Next(Thread, Routine, Argument);
  static_assert(thrd_success == 0);
  return launch(
      reinterpret_cast<void *>(Routine), Argument, thrd_nomem,
      [&](Launch *Record) { return Next(Thread, runThread<int>, Record); });
}
