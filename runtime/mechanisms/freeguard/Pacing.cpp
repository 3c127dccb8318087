//===- Pacing.cpp - When to sweep -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Pacing.h"
#include "core/Print.h"
#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/HeldBytes.h"
#include "mechanisms/freeguard/Sweep.h"
#include "mechanisms/freeguard/Threads.h"
#include "os/Threads.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

namespace {
/// Says when the next of some event is due, by the count of held bytes.
class Schedule {
public:
  bool isDue(size_t MinInterval) const {
    return elapsed() >= max(interval(), MinInterval);
  }
  size_t elapsed() const {
    return heldBytes() - __atomic_load_n(&Last, __ATOMIC_RELAXED);
  }
  size_t interval() const {
    return __atomic_load_n(&Interval, __ATOMIC_RELAXED);
  }
  void restart() { __atomic_store_n(&Last, heldBytes(), __ATOMIC_RELAXED); }
  void setInterval(size_t New) {
    __atomic_store_n(&Interval, New, __ATOMIC_RELAXED);
  }

private:
  size_t Last, Interval;
};
} // namespace

static Schedule Sweeps, Releases, LimitChecks;
/// Whether the latest sweep has failed.
static bool CannotScan;

constexpr size_t MinSweepInterval = 2 << 20, MaxRetryInterval = 256 << 20;

static bool cannotScan() {
  return __atomic_load_n(&CannotScan, __ATOMIC_RELAXED);
}

/// While sweeps work, the pages are mostly better kept for what they release.
static size_t minReleaseInterval() { return cannotScan() ? 4 << 20 : 32 << 20; }

static void scheduleRelease() {
  Usage Total = {};
  addUsageOfHeaps(Total);
  size_t RecordBytes = 0;
  for (const Heap *Each = firstHeap(); Each; Each = Each->NextOfAll)
    RecordBytes += Each->recordBytes();
  Releases.restart();
  Releases.setInterval(cannotScan()
                           ? max(RecordBytes, Total.InUse / 4)
                           : Total.Held / 2 * Parameters->SweepPercent / 25);
}

static void releaseAndSchedule() {
  Releases.restart();
  releaseHeldPages(/*Abandons=*/cannotScan());
  scheduleRelease();
}

/// Returns whether this thread has swept.
static bool sweepAndSchedule(bool (*IsWanted)(), uint64_t Patience) {
  const SweepResult Result = sweep(IsWanted, Patience);
  if (!Result.Failure && !Result.Work)
    return false;
  const size_t Interval = Result.Work / 100 * Parameters->SweepPercent;
  const bool CouldScan =
      !__atomic_exchange_n(&CannotScan, Result.Failure, __ATOMIC_RELAXED);
  if (!Result.Failure) {
    verbose(2, "a sweep has read about %zu KiB", Result.Work >> 10);
    Sweeps.setInterval(Interval);
    scheduleRelease();
    return true;
  }
  if (CouldScan)
    verbose(1, "freed addresses are not reused for now, because %s",
            Result.Failure);
  Sweeps.restart();
  Sweeps.setInterval(
      max(Interval,
          min(2 * max(Sweeps.interval(), MinSweepInterval), MaxRetryInterval)));
  releaseAndSchedule();
  return false;
}

bool isSweepOrReleaseDue() {
  return Sweeps.isDue(MinSweepInterval) || Releases.isDue(minReleaseInterval());
}

void sweepIfDue() {
  if (!Sweeps.isDue(MinSweepInterval) || lockDepth())
    return releaseHeldPagesIfDue();
  auto Claim = [] {
    const bool IsDue = Sweeps.isDue(MinSweepInterval);
    if (IsDue)
      Sweeps.restart();
    return IsDue;
  };
  sweepAndSchedule(Claim, 20 * Millisecond);
}

/// The loader's mappings cannot ask for a sweep when they are refused.
static bool sweepIfInTheWay() {
  LimitChecks.restart();
  return !cannotScan() && areAddressesShort() &&
         Sweeps.elapsed() >= addressSpaceLimit() / 32 && sweepNow();
}

void releaseHeldPagesIfDue() {
  if (__builtin_expect(LimitChecks.isDue(MinSweepInterval), false) &&
      sweepIfInTheWay())
    return;
  if (__builtin_expect(Releases.isDue(minReleaseInterval()), false) &&
      !lockDepth())
    releaseAndSchedule();
}

bool sweepNow() {
  auto Claim = [] {
    Sweeps.restart();
    return true;
  };
  return !lockDepth() && sweepAndSchedule(Claim, 60 * Millisecond);
}

} // namespace backstop::freeguard
