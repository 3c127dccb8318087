//===- Roots.cpp - Scanning the memory outside the allocator --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reading a page that was never written is slow, and may fetch a file from
// disk. So this asks /proc as much as it can. A process that has changed its
// user cannot read its page tables there, and one without /proc has to probe
// for its mappings.
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/Roots.h"
#include "arch/x86_64/CPU.h"
#include "os/Maps.h"
#include "os/Memory.h"
#include "os/PageMap.h"
#include "services/heap/scan/ThreadList.h"

namespace backstop::heap {

constexpr size_t Step = 64 << 10, GiB = size_t(1) << 30;

/// A scan fails rather than look up or probe more than this many bytes.
constexpr size_t MaxLookedUp = 1024 * GiB, MaxProbed = 16 * GiB;
static constexpr char TooLarge[] = "the process has too much memory mapped";

/// These estimate costs, as PointerScan counts work.
constexpr size_t CallWork = 2 << 10, MappingWork = 12 << 10,
                 ThreadWork = 128 << 10;

namespace {
/// Finds the details of mappings, in rising order. They are slow to get, so the
/// file is read only as far as needed.
class Details {
public:
  bool find(const Mapping &Wanted, MappingDetails &Result, PointerScan &Scan) {
    if (!IsOpen)
      Maps.open(/*Detailed=*/true);
    IsOpen = true;
    for (Mapping Each; Maps.next(Each) && Maps.readDetails(Result);) {
      Scan.addWork(4 * MappingWork);
      if (Each.End > Wanted.Start)
        return Each.Start <= Wanted.Start && Each.End >= Wanted.End;
    }
    return false;
  }

private:
  MapsReader Maps{nullptr};
  bool IsOpen = false;
};

class RootScan {
public:
  RootScan(PointerScan &Scan, const StoppedWorld &World,
           OwnBytesFunction *OwnBytesAt)
      : Scan(Scan), World(World), OwnBytesAt(OwnBytesAt) {}

  const char *scanListed(MapsReader &Maps);
  const char *scanByProbing();

private:
  template <typename Function>
  bool forEachStep(const Mapping &Each, size_t Limit, Function Visit);
  void skipMirror(Range Mirror);
  bool scanPages(const Mapping &Each, PageMap &Tables, bool MayBeSwapped);
  bool scanMapping(const Mapping &Each, PageMap &Tables, Details &Slow);
  bool probe(Range Addresses);
  bool probeRun(Range Run);

  PointerScan &Scan;
  const StoppedWorld &World;
  OwnBytesFunction *const OwnBytesAt;
  size_t Visited = 0;
  bool HasSeenStack = false;
};
} // namespace

/// Calls \p Visit with short ranges that cover what the allocator does not own.
/// Fails once the scan has visited more than \p Limit bytes.
template <typename Function>
bool RootScan::forEachStep(const Mapping &Each, size_t Limit, Function Visit) {
  for (uintptr_t At = Each.Start; At < Each.End;) {
    if (const size_t Own = OwnBytesAt(At, Each)) {
      At += min(Own, Each.End - At);
      continue;
    }
    if (Each.End - At > Limit - min(Limit, Visited))
      return false;
    const Range Part = {At, min(alignUp(At + 1, Step), Each.End)};
    Visit(Part);
    Visited += Part.size();
    At = Part.End;
  }
  return true;
}

/// The mirror holds return addresses, and is too large to search. But the
/// signal frames of split-stack code lie there too.
void RootScan::skipMirror(Range Mirror) {
  World.forEachContext([&](uintptr_t Context) {
    const uintptr_t First = alignDown(Context, PageSize);
    for (size_t At = 0; Mirror.contains(Context) && At < Step &&
                        Scan.readPageIfPossible(First + At);)
      At += PageSize;
  });
}

bool RootScan::scanPages(const Mapping &Each, PageMap &Tables,
                         bool MayBeSwapped) {
  const size_t Size = Each.End - Each.Start;
  const int Rights =
      (Each.Writable ? PROT_WRITE : 0) | (Each.Executable ? PROT_EXEC : 0);
  bool IsOpened = false;
  auto ScanPage = [&](uintptr_t Page) {
    const PageMap::State Is = Tables.stateOf(Page, Each.End);
    if ((Is == PageMap::Absent && !MayBeSwapped) ||
        (Is == PageMap::OfFile && !Each.Shared))
      return;
    if (!Each.Readable && !IsOpened)
      IsOpened = !failed(os::protect(Each.Start, Size, Rights | PROT_READ));
    if (Each.Shared)
      Scan.readSharedPage(Page);
    else if (Each.Readable && Is == PageMap::Private)
      Scan.read(Page, PageSize);
    else
      Scan.readPageIfPossible(Page);
  };
  const bool IsDone = forEachStep(
      Each, Tables.knowsAnything() ? MaxLookedUp : MaxProbed, [&](Range Part) {
        Scan.addWork(CallWork / 4);
        for (uintptr_t Page = Part.Start; Page < Part.End; Page += PageSize)
          ScanPage(Page);
      });
  if (IsOpened)
    os::protect(Each.Start, Size, Rights);
  return IsDone;
}

static bool isSharedMemory(const char *Name) {
  static constexpr const char *Prefixes[] = {
      "/dev/zero", "/dev/shm/", "/dev/hugepages/", "/memfd:", "/SYSV"};
  for (const char *Prefix : Prefixes)
    if (skipPrefix(Name, Prefix))
      return true;
  return false;
}

static bool mayHoldPointers(const Mapping &Each, const char *Name) {
  if (isSharedMemory(Name))
    return true;
  // Reading a device may have an effect. The last are the kernel's own pages.
  static constexpr const char *Devices[] = {"/dev/", "/sys/",
                                            "anon_inode:", "/dmabuf", "[v"};
  for (const char *Prefix : Devices)
    if (skipPrefix(Name, Prefix))
      return false;
  // A private copy of a file's data may have been written and then protected.
  return Each.Writable || !Each.Inode || !(Each.Shared || Each.Executable);
}

/// Whether \p Each holds the headers or the constants of the module whose code
/// is in \p Beside.
static bool isConstantOf(const Mapping &Each, const Mapping &Beside) {
  return Each.Inode && !Each.Writable && Each.Inode == Beside.Inode &&
         Beside.Executable;
}

bool RootScan::scanMapping(const Mapping &Each, PageMap &Tables,
                           Details &Slow) {
  const Range Addresses = {Each.Start, Each.End};
  if (OwnBytesAt(Each.Start, Each) >= Addresses.size())
    return true;
  MappingDetails Has = {};
  if ((Addresses.size() >= GiB || !Tables.knowsAnything() ||
       (Each.Shared && os::hasSwap())) &&
      Slow.find(Each, Has, Scan)) {
    const bool IsMirror =
        Has.GrowsDown && Has.IsLeftOutOfDumps && Addresses.size() >= GiB;
    if (IsMirror)
      skipMirror(Addresses);
    if (IsMirror || Has.IsDevice ||
        !(Has.AnonymousKb || Has.SwapKb || Has.HugeKb || Each.Shared))
      return true;
  }
  // A shared page that has been swapped out looks absent.
  return scanPages(Each, Tables, Each.Shared && Has.SwapKb);
}

const char *RootScan::scanListed(MapsReader &Maps) {
  PageMap Tables;
  Details Slow;
  char Name[24];
  Mapping Previous = {}, Each = {};
  for (bool IsWanted = false, HasNext = true; HasNext;) {
    Mapping Next = {};
    HasNext = Maps.next(Next, Name, sizeof(Name));
    Scan.addWork(MappingWork);
    HasSeenStack |= Range{Each.Start, Each.End}.contains(uintptr_t(this));
    if (IsWanted && !isConstantOf(Each, Previous) &&
        !isConstantOf(Each, Next) && !scanMapping(Each, Tables, Slow))
      return TooLarge;
    Previous = Each;
    Each = Next;
    IsWanted = HasNext && mayHoldPointers(Each, Name);
  }
  return HasSeenStack ? nullptr : "/proc/self/maps cannot be read";
}

/// Probing cannot tell what a mapping is, so it is taken to be ordinary memory.
static Mapping asMapping(Range Addresses) {
  Mapping Result = {};
  Result.Start = Addresses.Start;
  Result.End = Addresses.End;
  Result.Readable = Result.Writable = true;
  return Result;
}

/// This advice fails for what cannot be read, and for devices.
static bool populate(Range Pages) {
  return !failed(
      os::advise(Pages.Start, Pages.size(), os::Advice::PopulateRead));
}

bool RootScan::probe(Range Addresses) {
  return forEachStep(asMapping(Addresses), MaxProbed, [&](Range Part) {
    const bool IsWhole = populate(Part);
    Scan.addWork(IsWhole ? CallWork : Part.size() / PageSize * CallWork);
    for (uintptr_t Page = Part.Start; Page < Part.End; Page += PageSize) {
      if (IsWhole || populate({Page, Page + PageSize})) {
        Scan.read(Page, PageSize);
        HasSeenStack |= Page == alignDown(uintptr_t(this), PageSize);
      }
    }
  });
}

/// Scans mappings that lie side by side.
bool RootScan::probeRun(Range Run) {
  // Only the mirror takes half of all addresses, but others may touch it.
  constexpr size_t MirrorSize = arch::AddressSpaceSize / 2;
  if (Run.size() < MirrorSize)
    return probe(Run);
  const size_t Rest = Run.size() - MirrorSize;
  skipMirror(Run);
  return probe({Run.Start, Run.Start + Rest}) &&
         probe({Run.End - Rest, Run.End});
}

const char *RootScan::scanByProbing() {
  // The allocator's own memory is not probed.
  HasSeenStack = OwnBytesAt(uintptr_t(this), asMapping({}));
  const uintptr_t Stack = alignDown(uintptr_t(this), PageSize);
  if (!populate({Stack, Stack + PageSize}) || !os::hasMapping(Stack, PageSize))
    return "/proc is missing, and the kernel cannot be probed";

  // Each block is halved until it is all mapped or all unmapped.
  constexpr Range UserSpace = {Step, arch::AddressSpaceSize - PageSize};
  Range Run = {};
  for (uintptr_t At = UserSpace.Start, Size = At; At < UserSpace.End;) {
    Scan.addWork(CallWork);
    const bool HasMapping =
        Size > UserSpace.End - At || os::hasMapping(At, Size);
    if (HasMapping && Size > PageSize &&
        (Size > UserSpace.End - At || failed(os::checkMapped(At, Size)))) {
      Size /= 2;
      continue;
    }
    if (HasMapping && At != Run.End) {
      if (!probeRun(Run))
        return TooLarge;
      Run.Start = At;
    }
    At += Size;
    Run.End = HasMapping ? At : Run.End;
    Size = At & -At;
  }
  if (!probeRun(Run))
    return TooLarge;
  return HasSeenStack ? nullptr : "the probes have missed the stack";
}

__attribute__((noinline)) static const char *
scanRoots(PointerScan &Scan, const StoppedWorld &World,
          OwnBytesFunction *OwnBytesAt) {
  World.forEachContext([&](uintptr_t) { Scan.addWork(ThreadWork); });
  RootScan Roots(Scan, World, OwnBytesAt);
  MapsReader Maps;
  if (!Maps.error())
    return Roots.scanListed(Maps);
  // A sandbox that refuses files may kill the process for a probe.
  return isMissing(Maps.error()) ? Roots.scanByProbing()
                                 : "a sandbox refuses /proc";
}

const char *scanProcess(PointerScan &Scan, const StoppedWorld &World,
                        OwnBytesFunction *OwnBytesAt,
                        void (*ScanObjects)(PointerScan &Scan)) {
  // This puts the registers that the program may have pointers in on the stack,
  // which may itself be an object.
  __builtin_unwind_init();
  const char *Failure = scanRoots(Scan, World, OwnBytesAt);
  if (!Failure)
    ScanObjects(Scan);
  Scan.finish();
  return Failure;
}

} // namespace backstop::heap
