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
Extent **ExtentMap[1 << RootBits];

namespace {
/// Holds the unused part of the latest mapping that was made for bags, or for
/// metadata.
class Region {
public:
  uintptr_t cut(size_t Size, size_t Gap, size_t FirstSize);
  void unmap(uintptr_t Start, size_t Size);

private:
  bool replace(size_t Size);

  uintptr_t Next, End;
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

/// Returns a random place below the libraries, so that an address in one region
/// says little about them or about another region. Zero leaves it to the
/// kernel.
static uintptr_t chooseHint(size_t Size) {
  constexpr size_t MaxDistance = size_t(1) << 38;
  // Under either limit the shadow stack mirrors only where the kernel would put
  // a mapping, and a program may run a fibre on heap memory.
  if (options().ShadowSpanMb || ~addressSpaceLimit())
    return 0;
  static uintptr_t Top;
  if (!Top && (Top = mapPages(PageSize)))
    unmapPages(Top, PageSize);
  if (Top < 2 * MaxDistance)
    return 0;
  return alignDown(Top - Size - randomBelow(MaxDistance), PageSize);
}

/// An inaccessible fence lies on each side, so that no overflow runs from one
/// mapping into the next.
bool Region::replace(size_t Size) {
  size_t Whole = alignUp(Size, Granule) + Granule + PageSize;
  long Start = os::map(chooseHint(Whole), Whole, PROT_NONE);
  if (failed(Start))
    return false;
  uintptr_t First = alignUp(Start + PageSize, Granule);
  Size = alignUp(Size, Granule);
  if (failed(os::protect(First, Size, PROT_READ | PROT_WRITE))) {
    unmapPages(Start, Whole);
    return false;
  }
  // Regions are used sparsely, and given back a page at a time.
  os::advise(First, Size, os::Advice::NoHugePages);
  Next = First;
  End = First + Size;
  Total += Size;
  return true;
}

uintptr_t Region::cut(size_t Size, size_t Gap, size_t FirstSize) {
  if (End - Next < Gap + Size) {
    // Growing keeps the mappings few. A limit may allow only what is needed.
    if (!replace(Gap + Size + max(FirstSize, Total / 4)) &&
        !replace(Gap + Size))
      return 0;
  }
  Next += Gap + Size;
  return Next - Size;
}

void Region::unmap(uintptr_t Start, size_t Size) {
  unmapPages(Start, Size);
  Total -= Size;
}

uintptr_t cutBag(size_t Size, size_t &Gap) {
  Gap = randomBelow(2) * Granule;
  return Bags.cut(Size, Gap, 4 << 20);
}

void unmapBag(uintptr_t Start, size_t Size) {
  setExtent(Start, Size, nullptr);
  Bags.unmap(Start, Size);
}

void *cutMetadata(size_t Size) {
  constexpr size_t Line = 64;
  return reinterpret_cast<void *>(
      Metadata.cut(alignUp(Size, Line), randomBelow(4) * Line, 1 << 20));
}

bool setExtent(uintptr_t Start, size_t Size, Extent *What) {
  const uintptr_t First = Start / Granule, Last = (Start + Size - 1) / Granule;
  for (uintptr_t I = First >> LeafBits; I <= Last >> LeafBits; ++I) {
    if (ExtentMap[I])
      continue;
    auto **Leaf =
        static_cast<Extent **>(cutMetadata(sizeof(Extent *) << LeafBits));
    if (!Leaf)
      return false;
    __atomic_store_n(&ExtentMap[I], Leaf, __ATOMIC_RELEASE);
  }
  for (uintptr_t I = First; I <= Last; ++I)
    __atomic_store_n(&ExtentMap[I >> LeafBits][I % (1 << LeafBits)], What,
                     __ATOMIC_RELEASE);
  return true;
}

} // namespace backstop::freeguard
