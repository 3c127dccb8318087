//===- CoreDump.cpp - Keeping a core in proportion to the heap ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/CoreDump.h"
#include "core/Faults.h"
#include "mechanisms/oscar/Ownership.h"
#include "mechanisms/oscar/Reachable.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "os/Files.h"
#include "services/heap/Fork.h"

namespace backstop::oscar {

/// The aliases in a core may take a fixed amount, and a multiple of the memory
/// behind them.
constexpr size_t FixedBudget = 8 << 20, BudgetFactor = 4;

static bool mayDumpCore() { return os::getLimit(RLIMIT_CORE).rlim_cur; }

/// Whether the filter for cores asks even for shared mappings of files, which
/// by default it does not.
static bool wantsFullCore() {
  constexpr uint64_t SharedFiles = 8;
  char Text[16];
  const char *Cursor = Text;
  return !failed(
             os::readFile("/proc/self/coredump_filter", Text, sizeof(Text))) &&
         consumeNumber(Cursor, 16) & SharedFiles;
}

template <typename Function> static void forEachAliasingView(Function Visit) {
  for (const Subheap &Each : allSubheaps())
    for (const View *In = Each.Views.first(); In; In = In->Next)
      if (In->Memory.Source || In->Is == View::Kind::Remapped)
        Visit(*In);
}

template <typename Function> static void forEachAliasingBlock(Function Visit) {
  forEachAliasingView([&](const View &Each) {
    forEachEntry(Each, [&](uintptr_t, Block *Entry) {
      if (isBlock(Entry))
        Visit(*Entry);
    });
  });
}

/// Leaves out the chunks that hold nothing, since dumping would fill them.
/// Returns how many bytes of the slabs are in use, or may be in a pool's.
static size_t trimSlabs() {
  size_t Used = 0;
  for (const Subheap &Each : allSubheaps())
    Each.forEachSlab([&](const Slab &Memory) {
      if (!Memory.owner()) {
        Used += Memory.size();
        return;
      }
      for (size_t At = 0; At < Memory.size(); At += BlockSize) {
        Used += Memory.chunkAt(At).Used;
        if (!Memory.chunkAt(At).Used)
          os::advise(Memory.base() + At, BlockSize,
                     os::Advice::ExcludeFromDumps);
      }
    });
  return Used;
}

/// This fails once no mapping is left for a split.
static bool include(uintptr_t Start, uintptr_t End) {
  return !failed(os::advise(alignDown(Start, PageSize),
                            alignUp(End, PageSize) - alignDown(Start, PageSize),
                            os::Advice::IncludeInDumps));
}

/// Includes up to \p Budget of the pages that have objects, in no useful order.
/// Returns whether that was all of them.
static bool includeHeldPages(size_t Budget) {
  bool IsComplete = true;
  forEachAliasingBlock([&](Block &Home) {
    forEachRun(Home.Held, [&](uint64_t Run) {
      const size_t Count = __builtin_popcountl(Run);
      IsComplete = IsComplete && Count <= Budget &&
                   include(Home.startOf(Run), Home.endOf(Run));
      Budget -= Count;
    });
  });
  return IsComplete;
}

/// Returns how many pages of \p Budget are left.
static size_t includeReachable(size_t Budget) {
  for (const uintptr_t Start : Reachable(Budget))
    if (const Object Each = liveObjectAround(Start); Each && Each.isAliased()) {
      if (!Budget || !include(Start, Start + max<size_t>(Each.size(), 1)))
        return 0;
      --Budget;
    }
  return Budget;
}

static void trimCore() {
  const size_t Budget = (FixedBudget + BudgetFactor * trimSlabs()) / PageSize;
  size_t Mapped = 0, Held = 0;
  forEachAliasingView(
      [&](const View &Each) { Mapped += (Each.End - Each.Start) / PageSize; });
  if (Mapped <= Budget)
    return;
  forEachAliasingBlock(
      [&](const Block &Home) { Held += __builtin_popcountl(Home.Held); });
  forEachAliasingView([](const View &Each) {
    // A dedicated view has no page to spare.
    if (Each.Is != View::Kind::Dedicated)
      os::advise(Each.Start, Each.End - Each.Start,
                 os::Advice::ExcludeFromDumps);
  });
  if (!includeHeldPages(Held <= Budget ? Budget : includeReachable(Budget)))
    warn("a core dump will show only some small objects at their addresses, "
         "first those nearest to the stack and the globals; with 0x3b in "
         "/proc/PID/coredump_filter it would show all, in %zu MiB",
         Held * PageSize >> 20);
}

static void beforeDump() {
  // A child of vfork would change its parent's mappings.
  if (!mayDumpCore() || wantsFullCore() || !ownsHeap() ||
      !heap::isHeapProcess())
    return;
  static bool HasBegun, IsDone;
  if (isFirstTime(HasBegun)) {
    trimCore();
    __atomic_store_n(&IsDone, true, __ATOMIC_RELEASE);
  }
  // A second thread that crashes must not end the process half way.
  for (int I = 0; I < 1000 && !__atomic_load_n(&IsDone, __ATOMIC_ACQUIRE); ++I)
    os::sleepOnClock(10 * Millisecond);
}

void watchCoreDumps() {
  if (!Parameters->CanAlias)
    return;
  addHooks({{hook::DumpingCore, beforeDump}});
  if (!mayDumpCore())
    return;
  // The hook runs only for a signal that is claimed. One that is ignored is
  // left alone, so that every way to start a program passes that on.
  static constexpr int Signals[] = {SIGABRT, SIGFPE, SIGILL};
  for (const int Signal : Signals)
    if (os::KernelAction Old = {};
        !os::changeSignalAction(Signal, nullptr, &Old) &&
        Old.Handler != SIG_IGN)
      watchSignal(Signal, [](siginfo_t &, ucontext_t &) { return false; });
}

} // namespace backstop::oscar
