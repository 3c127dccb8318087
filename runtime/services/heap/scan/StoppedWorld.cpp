//===- StoppedWorld.cpp - Stopping the other threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/StoppedWorld.h"
#include "core/Faults.h"
#include "core/Interrupt.h"
#include "os/InterruptedCall.h"
#include "services/heap/Pages.h"
#include "services/heap/scan/SignalStacks.h"
#include "services/heap/scan/ThreadList.h"
#include "services/heap/scan/Waits.h"

#include <limits.h>

namespace backstop::heap {

namespace {
/// A thread keeps its entry until it has exited, since it may answer late.
struct Entry {
  /// This is zero if the entry is free.
  uint32_t Id;
  /// These are the latest rounds in which it was listed, signalled and stopped.
  uint32_t ListedIn, SignalledIn, StoppedIn;
  /// Whether a signal has yet to arrive.
  bool IsSignalled;
  os::SleepingCall Call;
  const ucontext_t *Context;
};

/// Tells what one pass over the threads has found.
struct Pass {
  bool IsFull, HasMain;
  /// These are threads that have not stopped, or else zero.
  uint32_t Signalled, Asleep, Runnable;
};
} // namespace

/// A scan is most needed when memory is short, so the first entries need no
/// mapping. None ever moves.
constexpr size_t FewThreads = 256, MaxThreads = 1 << 15;
BACKSTOP_SPARSE_TABLE static Entry FirstEntries[FewThreads];
static Entry *MoreEntries;
static size_t EntryCount;

static Entry &entry(size_t Index) {
  return Index < FewThreads ? FirstEntries[Index] : MoreEntries[Index];
}

/// This counter is odd while threads are to stay stopped.
static uint32_t Round;
/// Count the signals of this round, and the threads that have stopped.
static uint32_t Sent, Arrived;
/// A stopped thread blocks these, besides those that it had blocked.
static SignalSet Blocked;

// Only the thread that stops the others uses these.
static ThreadId Stopper;
static Pass Latest;
static bool LooksAtStates;
/// Straggler is the thread that has made the latest Failures attempts fail.
static uint32_t Straggler, Failures;

template <typename T> static T load(const T &Shared) {
  return __atomic_load_n(&Shared, __ATOMIC_SEQ_CST);
}
template <typename T> static void store(T &Shared, T Value) {
  __atomic_store_n(&Shared, Value, __ATOMIC_SEQ_CST);
}

static Entry *find(uint32_t Id) {
  for (size_t I = 0, Count = load(EntryCount); I < Count; ++I)
    if (load(entry(I).Id) == Id)
      return &entry(I);
  return nullptr;
}

static void stopHere(ucontext_t &Context) {
  const ThreadId Self = ThreadId::current();
  Entry *Own = find(Self.Thread);
  if (!Own)
    return;
  const os::SleepingCall Call = Own->Call;
  const uint64_t Start = os::readClock();
  os::setSignalMask(load(Blocked) | signalMaskOf(Context));
  const uint32_t Now = load(Round);
  Own->Context = &Context;
  if (Now % 2)
    noteStopped(Self, true);
  store(Own->StoppedIn, Now);
  store(Own->IsSignalled, false);
  if (Now % 2) {
    if (__atomic_add_fetch(&Arrived, 1, __ATOMIC_SEQ_CST) >= load(Sent))
      os::futexWake(&Arrived, 1);
    while (load(Round) == Now)
      os::futexWait(&Round, Now);
  }
  hideInterrupt(Context, Call, Start);
  noteStopped(Self, false);
}

static Entry *findOrAdd(uint32_t Id) {
  Entry *Found = find(Id);
  if (Found)
    return Found;
  if (!(Found = find(0))) {
    if (EntryCount == FewThreads && !MoreEntries)
      MoreEntries =
          reinterpret_cast<Entry *>(mapPages(MaxThreads * sizeof(Entry)));
    if (EntryCount == (MoreEntries ? MaxThreads : FewThreads))
      return nullptr;
    Found = &entry(EntryCount);
    store(EntryCount, EntryCount + 1);
  }
  *Found = {};
  store(Found->Id, Id);
  return Found;
}

/// A signal from an earlier round is seldom repeated, since they queue up. But
/// its thread may have exited, and left its ID to another.
static bool repeatsSignals() {
  return Failures && !(Failures & (Failures - 1));
}

static void stopThread(unsigned Id) {
  Entry *Own = findOrAdd(Id);
  Latest.IsFull |= !Own;
  if (!Own)
    return;
  Own->ListedIn = Round;
  const bool IsSignalled = load(Own->IsSignalled);
  if (load(Own->StoppedIn) == Round)
    return;
  if (IsSignalled && (Own->SignalledIn == Round || !repeatsSignals())) {
    const ThreadState Is = LooksAtStates || Own->SignalledIn != Round
                               ? stateOf(Id)
                               : ThreadState::Runnable;
    if (Is != ThreadState::Harmless)
      (Is == ThreadState::Asleep ? Latest.Asleep : Latest.Runnable) = Id;
    return;
  }
  if (!Sent)
    handleInterrupt(Interrupt::StopTheWorld, stopHere);
  Own->SignalledIn = Round;
  store(Own->IsSignalled, true);
  store(Sent, Sent + 1);
  Own->Call = os::findSleepingCall(Id);
  const long Error = interrupt({Stopper.Process, Id}, Interrupt::StopTheWorld);
  if (!Error) {
    Latest.Signalled = Id;
    return;
  }
  store(Own->IsSignalled, false);
  store(Sent, Sent - 1);
  if (Error != -ESRCH)
    Latest.Asleep = Id;
}

/// Signals each thread that has not been signalled yet.
static long makePass() {
  Latest = {};
  // A signal for the process goes to the main thread, unless that has stopped
  // and another has not.
  const long Error = forEachThread([](unsigned Id) {
    if (Id == Stopper.Process)
      Latest.HasMain = true;
    else if (Id != Stopper.Thread)
      stopThread(Id);
  });
  if (Latest.HasMain && Stopper.Process != Stopper.Thread)
    stopThread(Stopper.Process);
  return Error;
}

/// Returns whether all signals have arrived within about \p Timeout.
static bool awaitArrivals(uint64_t Timeout) {
  for (uint32_t Seen; (Seen = load(Arrived)) < Sent;)
    if (os::futexWait(&Arrived, Seen, Timeout) == -ETIMEDOUT)
      return false;
  return true;
}

static constexpr char DoesNotStop[] = "a thread does not stop for the scan";

static const char *stopAll(uint64_t Patience) {
  if (isAnySignalStackTooSmall())
    return "a thread's alternate signal stack is too small";
  // There is no point in stopping the others while the straggler has not
  // answered.
  if (const Entry *Late = Straggler ? find(Straggler) : nullptr;
      Late && load(Late->IsSignalled) && Patience < Second &&
      !repeatsSignals() && stateOf(Straggler) != ThreadState::Harmless)
    return DoesNotStop;

  // A thread that exits can hide another from a pass, so two must agree.
  unsigned QuietPasses = 0;
  LooksAtStates = false;
  for (uint64_t Waited = 0, WaitedForSleeper = 0;;) {
    const long Error = makePass();
    if (Error && Error != -EAGAIN)
      return "the threads cannot be listed";
    if (Latest.IsFull)
      return "there is no memory for a scan";
    Straggler = Latest.Asleep ? Latest.Asleep : Latest.Runnable;
    if (!Error && !Straggler && !Latest.Signalled) {
      if (++QuietPasses == 2)
        return nullptr;
      continue;
    }
    if (WaitedForSleeper >= Patience || Waited >= 16 * Patience)
      return DoesNotStop;
    QuietPasses = 0;
    const uint64_t Pause = min(200 * Microsecond + Waited / 2, Patience / 4);
    if (Latest.Signalled
            ? awaitArrivals(Pause)
            : os::futexWait(&Arrived, load(Arrived), Pause) != -ETIMEDOUT) {
      Waited += Microsecond;
      continue;
    }
    LooksAtStates = true;
    Waited += Pause;
    WaitedForSleeper += Latest.Asleep ? Pause : 0;
  }
}

StoppedWorld::StoppedWorld(uint64_t Patience, SignalSet ToBlock) {
  // A stopped thread must not run a handler that another has only just set.
  for (stop(Patience, ToBlock); !Failure && noteNewHandlers(Blocked);
       stop(Patience, latestSignalsToBlock()))
    resume();
}

void StoppedWorld::stop(uint64_t Patience, SignalSet ToBlock) {
  store(Blocked, ToBlock);
  os::changeSignalMask(SIG_BLOCK, &ToBlock, &Mask);
  Stopper = ThreadId::current();
  store(Sent, 0U);
  store(Arrived, 0U);
  noteStopped(Stopper, true);
  store(Round, (Round + 1) | 1);
  Failure = stopAll(Patience);
  Failures = Failure ? Failures + 1 : 0;
}

void StoppedWorld::resume() {
  for (size_t I = 0; I < EntryCount; ++I)
    if (Entry &Each = entry(I);
        Each.Id && Each.ListedIn != Round &&
        os::signalThread({Stopper.Process, Each.Id}, 0) == -ESRCH)
      store(Each.Id, 0U);
  store(Round, Round + 1);
  if (EntryCount)
    os::futexWake(&Round, INT_MAX);
  claimPendingSignals(Stopper, Mask);
  noteStopped(Stopper, false);
  os::setSignalMask(Mask);
}

void StoppedWorld::forgetThreads() {
  Stopper = ThreadId::current();
  EntryCount = 0;
}

uintptr_t StoppedWorld::nextContext(size_t &Index) {
  while (Index < EntryCount)
    if (const Entry &Each = entry(Index++);
        Each.Id && load(Each.StoppedIn) == Round)
      return uintptr_t(Each.Context);
  return 0;
}

} // namespace backstop::heap
