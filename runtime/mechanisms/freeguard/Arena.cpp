//===- Arena.cpp - Address space, and who has it --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Arena.h"
#include "core/Options.h"
#include "mechanisms/freeguard/FastRandom.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

Mutex ArenaMutex;
BACKSTOP_SPARSE_TABLE Extent **ExtentMap[1 << RootBits];

namespace {
/// Holds the unused part of the latest region for bags, or for metadata. A
/// region grows in small steps. An inaccessible fence lies on each side of it,
/// so that no overflow runs from one mapping into the next.
class Region {
public:
  uintptr_t cut(size_t Size, size_t Gap, size_t FirstSize);
  size_t total() const { return __atomic_load_n(&Total, __ATOMIC_RELAXED); }

private:
  bool extend(size_t Size);
  bool replace(size_t Size, size_t FirstSize);
  void close();

  /// The next region is begun, at another random place, once End has passed
  /// PlannedEnd.
  uintptr_t Next, End, PlannedEnd;
  size_t Total;
};
} // namespace

static Region Bags, Metadata;
static FastRandom Placement;
static bool IsSeeded;

void reseedArena() { IsSeeded = false; }

static uint64_t randomBelow(uint64_t Count) {
  if (!IsSeeded)
    Placement.seed();
  IsSeeded = true;
  return Placement.below(Count);
}

/// Regions lie at least Distance below Top, which is where the kernel put a
/// mapping before the first of them, and up to Spread further.
constexpr size_t Distance = size_t(1) << 36, Spread = size_t(1) << 38;
static uintptr_t Top;

bool limitKeepsHolesEmpty() { return addressSpaceLimit() <= Distance / 4; }

bool isDistant(uintptr_t Address) { return Address + Distance / 2 < Top; }

bool areAddressesShort() {
  // A small heap has little to gain, and is spared the system call.
  const size_t Taken = Bags.total();
  return Taken > 2 << 20 && addressSpaceLimit() <= min(8 * Taken, Distance / 4);
}

/// Returns a random place below the libraries, so that an address in one region
/// says little about them or about another region. Zero leaves it to the
/// kernel.
static uintptr_t chooseHint(size_t Size) {
  if (!Top && (Top = mapPages(PageSize)))
    unmapPages(Top, PageSize);
  if (Top < 2 * Spread)
    return 0;
  return alignDown(Top - Distance - Size - randomBelow(Spread), Granule);
}

/// Makes reserved pages accessible.
static bool open(uintptr_t Start, size_t Size) {
  if (failed(os::protect(Start, Size, PROT_READ | PROT_WRITE)))
    return false;
  // Regions are used sparsely, and given back a page at a time.
  os::advise(Start, Size, os::Advice::NoHugePages);
  return true;
}

bool mapAgain(uintptr_t Start, size_t Size) {
  if (failed(os::mapNoReplace(Start, Size)))
    return false;
  if (open(Start, Size))
    return true;
  os::unmap(Start, Size);
  return false;
}

/// Reserves \p Size bytes at the start of a granule, and a page on each side.
/// Returns the start, or 0.
static uintptr_t reserve(size_t Size, size_t PlannedSize) {
  if (const uintptr_t Hint = chooseHint(PlannedSize);
      Hint && !failed(os::mapNoReplace(Hint - PageSize, Size + 2 * PageSize)))
    return Hint;
  const size_t Whole = Size + Granule + PageSize;
  const long Mapping = os::map(0, Whole, PROT_NONE, MAP_NORESERVE);
  if (failed(Mapping))
    return 0;
  const uintptr_t Start = alignUp(Mapping + PageSize, Granule);
  const uintptr_t End = Start + Size + PageSize;
  os::unmap(Mapping, Start - PageSize - Mapping);
  os::unmap(End, Mapping + Whole - End);
  return Start;
}

bool Region::extend(size_t Size) {
  if (End >= PlannedEnd || failed(os::mapNoReplace(End + PageSize, Size)))
    return false;
  if (!open(End, Size)) {
    os::unmap(End + PageSize, Size);
    os::protect(End, PageSize, PROT_NONE);
    return false;
  }
  End += Size;
  Total += Size;
  return true;
}

/// Moves the fence up to what has been cut, and gives back the rest.
void Region::close() {
  const uintptr_t Fence = alignUp(Next, PageSize);
  if (Fence == End || !revokePages(Fence, PageSize))
    return;
  os::unmap(Fence + PageSize, End - Fence);
  Total -= End - Fence;
}

bool Region::replace(size_t Size, size_t FirstSize) {
  // Growing keeps the mappings few.
  const size_t PlannedSize = Size + max(FirstSize, Total / 4);
  const uintptr_t Start = reserve(Size, PlannedSize);
  if (!Start)
    return false;
  if (!open(Start, Size)) {
    unmapPages(Start - PageSize, Size + 2 * PageSize);
    return false;
  }
  close();
  Next = Start;
  End = Start + Size;
  PlannedEnd = Start + PlannedSize;
  Total += Size;
  return true;
}

uintptr_t Region::cut(size_t Size, size_t Gap, size_t FirstSize) {
  auto Grow = [&](size_t Wanted) {
    return extend(alignUp(Wanted - (End - Next), Granule)) ||
           replace(alignUp(Wanted, Granule), FirstSize);
  };
  // The spare lets a small program's first region of metadata hold a leaf of
  // the map too. A limit may allow only what is needed.
  constexpr size_t Spare = sizeof(Extent *) << LeafBits;
  if (End - Next < Gap + Size && !Grow(Gap + Size + Spare) && !Grow(Gap + Size))
    return 0;
  Next += Gap + Size;
  return Next - Size;
}

uintptr_t cutBag(size_t Size, size_t &Gap) {
  Gap = randomBelow(2) * Granule;
  return Bags.cut(Size, Gap, 4 << 20);
}

void *cutMetadata(size_t Size) {
  constexpr size_t Line = 64;
  return reinterpret_cast<void *>(
      Metadata.cut(alignUp(Size, Line), randomBelow(4) * Line, 1 << 20));
}

bool setExtent(uintptr_t Start, size_t Size, Extent *What) {
  const uintptr_t First = Start / Granule, Last = (Start + Size - 1) / Granule;
  // Reading a fresh page before writing it would cost a second page fault.
  static bool HasLeaf;
  for (uintptr_t I = First >> LeafBits; I <= Last >> LeafBits; ++I) {
    if (HasLeaf && ExtentMap[I])
      continue;
    auto **Leaf =
        static_cast<Extent **>(cutMetadata(sizeof(Extent *) << LeafBits));
    if (!Leaf)
      return false;
    __atomic_store_n(&ExtentMap[I], Leaf, __ATOMIC_RELEASE);
    HasLeaf = true;
  }
  for (uintptr_t I = First; I <= Last; ++I)
    __atomic_store_n(&ExtentMap[I >> LeafBits][I % (1 << LeafBits)], What,
                     __ATOMIC_RELEASE);
  return true;
}

} // namespace backstop::freeguard
