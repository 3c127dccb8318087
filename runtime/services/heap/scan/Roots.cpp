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
  static void *operator new(size_t, void *Place) { return Place; }

  RootScan(PointerScan &Scan, const StoppedWorld &World,
           OwnBytesFunction *OwnBytesAt)
      : Scan(Scan), World(World), OwnBytesAt(OwnBytesAt) {}

  const char *run();

private:
  const char *scanListed();
  const char *scanByProbing();
  template <typename Function>
  bool forEachStep(const Mapping &Each, Function Visit);
  void skipMirror(Range Mirror);
  bool scanPages(const Mapping &Each, bool MayBeSwapped);
  bool scanMapping(const Mapping &Each);
  bool probe(Range Addresses);
  bool probeRun(Range Run);

  PointerScan &Scan;
  const StoppedWorld &World;
  OwnBytesFunction *const OwnBytesAt;
  MapsReader Maps;
  PageMap Tables;
  Details Slow;
  /// This is an address on the calling thread's stack. A scan that has not come
  /// across it has gone wrong.
  const uintptr_t Stack = uintptr_t(__builtin_frame_address(0));
  size_t Visited = 0;
  bool HasSeenStack = false;
};
} // namespace

/// Calls \p Visit with short ranges that cover what the allocator does not own.
/// Fails once the scan has visited too much.
template <typename Function>
bool RootScan::forEachStep(const Mapping &Each, Function Visit) {
  const size_t Limit = Tables.knowsAnything() ? MaxLookedUp : MaxProbed;
  for (uintptr_t At = Each.Start; At < Each.End;) {
    if (const size_t Own = OwnBytesAt(At, Each)) {
      At += min(Own, Each.End - At);
      continue;
    }
    if (Each.End - At > Limit - min(Limit, Visited))
      return false;
    const Range Part = {At, min(alignUp(At + 1, Step), Each.End)};
    Scan.addWork(CallWork / 4);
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

bool RootScan::scanPages(const Mapping &Each, bool MayBeSwapped) {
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
  const bool IsDone = forEachStep(Each, [&](Range Part) {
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

bool RootScan::scanMapping(const Mapping &Each) {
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
  return scanPages(Each, Each.Shared && Has.SwapKb);
}

const char *RootScan::scanListed() {
  char Name[24];
  Mapping Previous = {}, Each = {};
  for (bool IsWanted = false, HasNext = true; HasNext;) {
    Mapping Next = {};
    HasNext = Maps.next(Next, Name, sizeof(Name));
    Scan.addWork(MappingWork);
    HasSeenStack |= Range{Each.Start, Each.End}.contains(Stack);
    if (IsWanted && !isConstantOf(Each, Previous) &&
        !isConstantOf(Each, Next) && !scanMapping(Each))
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
  return forEachStep(asMapping(Addresses), [&](Range Part) {
    // Where the kernel tells which pages are absent, none is faulted in.
    const bool IsWhole = !Tables.knowsAnything() && populate(Part);
    for (uintptr_t Page = Part.Start; Page < Part.End; Page += PageSize) {
      if (!IsWhole && Tables.stateOf(Page, Addresses.End) == PageMap::Absent)
        continue;
      Scan.addWork(IsWhole ? 0 : CallWork);
      if (IsWhole || populate({Page, Page + PageSize})) {
        Scan.read(Page, PageSize);
        HasSeenStack |= Page == alignDown(Stack, PageSize);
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
  HasSeenStack = OwnBytesAt(Stack, asMapping({}));
  const Range Known = Range{Stack, Stack + 1}.outerPages();
  if (!populate(Known) || !os::hasMapping(Known.Start, PageSize))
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

const char *RootScan::run() {
  World.forEachContext([&](uintptr_t) { Scan.addWork(ThreadWork); });
  if (!Maps.error())
    return scanListed();
  // A sandbox that refuses files may kill the process for a probe.
  return isMissing(Maps.error()) ? scanByProbing() : "a sandbox refuses /proc";
}

static const char *scanRoots(PointerScan &Scan, const StoppedWorld &World,
                             OwnBytesFunction *OwnBytesAt) {
  // Its buffers are too large for a fibre's stack.
  alignas(RootScan) static char Storage[sizeof(RootScan)];
  auto *Roots = new (Storage) RootScan(Scan, World, OwnBytesAt);
  const char *Failure = Roots->run();
  Roots->~RootScan();
  return Failure;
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
