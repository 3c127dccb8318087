//===- Mirror.cpp - The process's mirror ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tries the layouts of Layout.h from the cheapest to the most restrictive:
//
//   whole    the usual case; needs no /proc
//   around   when no gap is wide enough
//   windows  under RLIMIT_AS, or when the user asks with shadow_span_mb
//
// Other threads may map memory meanwhile, so a plan can fail and is then redone
// from a fresh view.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Mirror.h"
#include "core/Options.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Maps.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/Random.h"
#include "services/mirror/Provisional.h"
#include "services/mirror/Rendezvous.h"
#include "services/mirror/Reserve.h"

#include <sys/auxv.h>

using namespace backstop;

static constexpr uintptr_t MiB = 1 << 20;

/// What the main stack and the brk heap get to grow into, where possible.
static constexpr uintptr_t AmpleRoom = uintptr_t(1) << 40;

static constexpr int MapAttempts = 8;
static constexpr const char *Kind = "shadow-setup-failed";

uint64_t backstop::softLimit(int Resource) {
  return os::getLimit(Resource).rlim_cur;
}

/// The kernel puts AT_RANDOM's bytes above the main stack's first frame.
uintptr_t backstop::stackTop() {
  return alignUp(getauxval(AT_RANDOM), PageSize);
}

static uintptr_t heapEnd() { return alignUp(os::programBreak(), PageSize); }

static void addGrowth(RangeSet &Used, uintptr_t HeapRoom, uintptr_t StackRoom) {
  uintptr_t Heap = heapEnd(), Stack = stackTop();
  Used.add(Range{Heap, Heap + HeapRoom}.within(UserSpace));
  Used.add({Stack - min(Stack, StackRoom), Stack});
}

[[noreturn]] static void reportNoCommit(long Error) {
  char Mode[4] = {};
  os::readFile("/proc/sys/vm/overcommit_memory", Mode, sizeof(Mode));
  if (Error == -ENOMEM && Mode[0] == '2')
    fatal(Kind,
          "strict overcommit (vm.overcommit_memory=2) refuses the shadow "
          "mirror\nHINT: set BACKSTOP_OPTIONS=shadow_span_mb=N, with N the "
          "most MiB that the program maps and that the system can commit once "
          "more, or set vm.overcommit_memory=0");
  fatal(Kind,
        "cannot make the shadow mirror writable: %s\nHINT: check for strict "
        "overcommit, ulimit -d and a sandbox, or map less with "
        "BACKSTOP_OPTIONS=shadow_span_mb=N",
        describeError(Error));
}

[[noreturn]] static void reportNoAddresses(long Error) {
  if (uint64_t Limit = softLimit(RLIMIT_AS); Limit != RLIM_INFINITY)
    fatal(Kind,
          "the address-space limit of %lu KiB leaves no room for the shadow "
          "mirror: %s\nHINT: raise ulimit -v%s",
          Limit / 1024, describeError(Error),
          options().ShadowSpanMb ? ", or lower shadow_span_mb" : "");
  fatal(Kind,
        "cannot reserve addresses for the shadow mirror: %s\nHINT: check "
        "vm.max_map_count and any sandbox, load protected libraries before "
        "large reservations, or map less with "
        "BACKSTOP_OPTIONS=shadow_span_mb=N",
        describeError(Error));
}

static void readMappings(RangeSet &Used) {
  MapsReader Reader;
  if (Reader.error())
    fatal(Kind,
          "the shadow mirror does not fit in one piece, and /proc/self/maps "
          "cannot be read: %s\nHINT: mount /proc, or run with ASLR on and the "
          "default ulimit -s and ulimit -v",
          describeError(Reader.error()));
  Used.clear();
  for (Mapping Entry; Reader.next(Entry);)
    Used.add(Range{Entry.Start, Entry.End}.within(UserSpace));
}

/// Adds the next \p Span bytes that mmap will hand out, and the gaps that it
/// has left nearby, as in aligning malloc's arenas.
static void addMmapArea(RangeSet &Used, uintptr_t Span) {
  long Probe = mapAnywhere(Span, PROT_NONE);
  if (failed(Probe))
    reportNoAddresses(Probe);
  os::unmap(Probe, Span);
  Range Area = {uintptr_t(Probe), Probe + Span};
  // The provisional shadow can have pushed the probe down, but is about to go.
  if (Range Early = provisional::narrowPages();
      !Early.empty() && Early.Start - Area.End < 16 * MiB) {
    const Range *Above = Used.begin();
    while (Above != Used.end() && Above->Start < Early.End)
      ++Above;
    if (Above != Used.end() && Above->Start - Early.End < Span + 16 * MiB)
      Area = {Above->Start - Span, Above->Start};
  }
  for (uintptr_t Size = 0; Size != Area.size();) {
    Size = Area.size();
    for (Range R : Used)
      if (!R.within(Area.padded(64 * MiB)).empty())
        Area = {min(Area.Start, R.Start), max(Area.End, R.End)};
  }
  Used.add(Area);
}

namespace {

/// Storage for the sets, which is too large for the stack.
class Scratch {
public:
  explicit Scratch(size_t Ranges)
      : Size(Ranges * sizeof(Range)),
        Address(mapAnywhere(Size, PROT_READ | PROT_WRITE)) {
    if (failed(Address))
      reportNoAddresses(Address);
  }
  ~Scratch() { os::unmap(Address, Size); }
  Range *get() const { return reinterpret_cast<Range *>(Address); }

private:
  size_t Size;
  long Address;
};

class Builder {
public:
  /// \p Storage holds three sets of \p Capacity ranges.
  Builder(Range *Storage, size_t Capacity)
      : Used(Storage, Capacity), Plan{{Storage + Capacity, Capacity},
                                      {Storage + 2 * Capacity, Capacity}} {}

  // Each returns the origin, or zero.
  uintptr_t mapWhole();
  uintptr_t mapAround();
  uintptr_t mapWindows();

  long lastError() const { return LastError; }

private:
  using Planner = bool(const RangeSet &, uint64_t, Layout &);

  bool search(Planner &Try);
  bool map();
  bool learnFromFailure();

  RangeSet Used;
  Layout Plan;
  Random Numbers;
  long LastError = -ENOMEM;
};

} // namespace

bool Builder::search(Planner &Try) {
  for (int Attempt = 0; Attempt < 256; ++Attempt)
    if (Try(Used, Numbers.next(), Plan))
      return true;
  return false;
}

bool Builder::map() {
  MapResult Result = mapLayout(Plan);
  if (Result.FailedStep == MapResult::Committing)
    reportNoCommit(Result.Error);
  LastError = Result.Error;
  return Result.FailedStep == MapResult::Done;
}

/// Rules out the whole mirrors that must fail as the last one did, and tells
/// whether another is worth a try. All of them cover the middle of the address
/// space, so a mapping below it is in the way of every lower one, and a mapping
/// above it of every higher one.
bool Builder::learnFromFailure() {
  const Range Region = regionOf(Plan.Origin);
  const bool IsTooLow =
      !os::isUnmapped(Region.Start, MirrorSize - Region.Start);
  const bool IsTooHigh = !os::isUnmapped(MirrorSize, Region.End - MirrorSize);
  if (IsTooLow)
    Used.add({0, Region.Start});
  if (IsTooHigh)
    Used.add({Region.End, UserSpace.End});
  // A mapping that was in the way may have gone again.
  return IsTooLow || IsTooHigh || LastError == -EEXIST;
}

uintptr_t Builder::mapWhole() {
  // The executable, the loader and the vDSO show where most else is.
  static constexpr int Landmarks[] = {AT_PHDR, AT_BASE, AT_SYSINFO_EHDR};
  for (int Landmark : Landmarks)
    if (uintptr_t Address = getauxval(Landmark))
      Used.add({Address, Address + 1});
  addGrowth(Used, AmpleRoom, AmpleRoom);
  // A bisection at random points, which takes about 50 for the narrowest gap.
  constexpr int Guesses = 128;
  for (int Guess = 0; Guess < Guesses; ++Guess) {
    if (!planWhole(Used, Numbers.next(), Plan))
      break;
    if (map()) {
      verbose(1, "shadow mirror: whole");
      return Plan.Origin;
    }
    if (!learnFromFailure())
      break;
  }
  return 0;
}

uintptr_t Builder::mapAround() {
  // The more scattered the mappings, the less room to grow has free slots.
  uintptr_t Room = AmpleRoom;
  for (int Attempt = 0; Attempt < 2 * MapAttempts; ++Attempt) {
    readMappings(Used);
    addGrowth(Used, Room, Room);
    if (!search(planAround)) {
      Room = max(Room / 16, 16 * MiB);
    } else if (map()) {
      verbose(1, "shadow mirror: around other mappings");
      return Plan.Origin;
    }
  }
  return 0;
}

uintptr_t Builder::mapWindows() {
  for (int Attempt = 0; Attempt < MapAttempts; ++Attempt) {
    readMappings(Used);
    // Whatever the program maps from now on takes half as much in slots. Once
    // these are mapped, the limit itself keeps it within Budget.
    uintptr_t Limit = softLimit(RLIMIT_AS),
              Asked = options().ShadowSpanMb * MiB;
    uintptr_t Budget =
        Asked ? Asked : (Limit - min(Limit, Used.total() / 2 * 3)) / 3 * 2;
    uintptr_t HeapRoom = alignUp(Budget / 32 + 1, PageSize);
    uintptr_t StackRoom = min(softLimit(RLIMIT_STACK), Budget / 2 + 1);
    StackRoom = alignUp(StackRoom, PageSize);
    uintptr_t Span = Asked ? Asked : Budget - (HeapRoom + StackRoom) / 3;
    if (Budget < 16 * PageSize)
      return 0;
    // The provisional shadow, which is smaller than a MiB, is about to be
    // freed.
    addMmapArea(Used, alignUp(Span, PageSize) + MiB);
    addGrowth(Used, HeapRoom, StackRoom);
    if (!search(planWindows))
      continue;

    // Stop the stack and the heap at their windows. malloc then turns to mmap.
    uintptr_t Heap = heapEnd() + HeapRoom, Stack = stackTop() - StackRoom;
    Plan.Fences.add({Heap, Heap + PageSize});
    Plan.Fences.add({Stack - PageSize, Stack});
    Plan.Fences.remove(Used);
    if (map()) {
      verbose(1, "shadow mirror: windows of %lu KiB", Used.total() / 1024);
      return Plan.Origin | IsWindowed;
    }
  }
  return 0;
}

static uintptr_t mapInOnePiece() {
  // Three landmarks, the heap, the stack, and what is ruled out at each end.
  constexpr size_t Capacity = 7;
  Range Storage[3 * Capacity];
  return Builder(Storage, Capacity).mapWhole();
}

static uintptr_t mapInPieces() {
  bool Windowed =
      options().ShadowSpanMb || softLimit(RLIMIT_AS) < MirrorSize + AmpleRoom;
  size_t Capacity = Windowed ? 1024 : 32768;
  Scratch Storage(3 * Capacity);
  Builder Pieces(Storage.get(), Capacity);
  uintptr_t Origin = Windowed ? Pieces.mapWindows() : Pieces.mapAround();
  if (!Origin)
    reportNoAddresses(Pieces.lastError());
  return Origin | IsInPieces;
}

uintptr_t backstop::obtainMirror(bool HasThreads) {
  // There is no room for a second whole mirror, so success proves that no other
  // copy of the runtime has made one.
  uintptr_t Origin = options().ShadowSpanMb ? 0 : mapInOnePiece();
  if (!Origin) {
    if (uintptr_t Published = findPublishedOrigin()) {
      verbose(1, "shadow mirror: shared with another copy of the runtime");
      return Published;
    }
    Origin = mapInPieces();
  }
  if (HasThreads) {
    Origin |= HasOlderThreads;
    publishOrigin(Origin);
  }
  return Origin;
}
