//===- Arena.cpp - Address space, and who has it --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Arena.h"
#include "arch/x86_64/CPU.h"
#include "mechanisms/freeguard/FastRandom.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

Mutex ArenaMutex;

namespace {
/// A region grows in small steps. An inaccessible fence lies on each side of
/// it, so that no overflow runs from one mapping into the next.
struct Region {
  /// Returns the next \p Size bytes, or 0. If the region has to grow, it tries
  /// for \p Spare bytes more. If it cannot, this becomes another region.
  uintptr_t cut(size_t Size, size_t Spare, bool IsAccessible);

  uintptr_t Start, Next, End;

private:
  bool extend(size_t Size, bool IsAccessible);
  bool replace(size_t Size, bool IsAccessible);
  void close();
};

/// Each region of metadata begins with one of these.
struct MetadataHeader {
  uintptr_t End;
  const MetadataHeader *Previous;
};
} // namespace

static Region Bags[EmptyClass + 1], Metadata;
static MetadataHeader *LatestMetadata;
static Range BagBounds;
static size_t BagBytes;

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
/// mapping before the first of them.
constexpr size_t Distance = size_t(1) << 36;
static uintptr_t Top;

/// Each region has a stripe of addresses to itself. It starts in the first
/// quarter and ends in the first half, so regions are at least 4 GiB apart.
constexpr size_t StripeSize = size_t(1) << 33, MaxRegionSize = StripeSize / 4;

bool keepsHolesEmpty(size_t Limit) { return Limit <= Distance / 4; }

bool limitKeepsHolesEmpty() { return keepsHolesEmpty(addressSpaceLimit()); }

bool isDistant(uintptr_t Address) { return Address + Distance / 2 < Top; }

bool areAddressesShort() {
  // A small heap has little to gain, and is spared the system call.
  const size_t Taken = __atomic_load_n(&BagBytes, __ATOMIC_RELAXED);
  return Taken > 2 << 20 && addressSpaceLimit() <= min(8 * Taken, Distance / 4);
}

/// Stripes come from one band at a time. The second band is the remote zone.
constexpr size_t BandSize = 128, BandBytes = BandSize * StripeSize;

/// Returns the number of a random stripe that has never been taken.
static size_t takeStripe() {
  static bool IsTaken[BandSize];
  static size_t Band, Count;
  if (++Count > BandSize / 4 * 3) {
    __builtin_memset(IsTaken, 0, sizeof(IsTaken));
    Band += Band ? BandSize : 2 * BandSize;
    Count = 1;
  }
  size_t Index;
  do
    Index = randomBelow(BandSize);
  while (IsTaken[Index]);
  IsTaken[Index] = true;
  return Band + Index;
}

/// Returns the address \p Depth bytes below the first stripe, or 0 if there is
/// no room for that.
static uintptr_t belowLibraries(size_t Depth) {
  if (!Top && (Top = mapPages(PageSize)))
    unmapPages(Top, PageSize);
  Depth += Distance;
  return Top < arch::AddressSpaceSize / 16 + Depth ? 0 : Top - Depth;
}

Range remoteZone() {
  static Range Zone;
  if (const uintptr_t Start = Zone.empty() ? belowLibraries(2 * BandBytes) : 0)
    Zone = {alignUp(Start + randomBelow(BandBytes / 4), PageSize),
            Start + BandBytes};
  return Zone;
}

/// Returns a random place below the libraries, so that an address in one region
/// says little about them or about another region. Zero leaves it to the
/// kernel.
static uintptr_t chooseHint() {
  const uintptr_t Stripe = belowLibraries((takeStripe() + 1) * StripeSize);
  return Stripe ? alignDown(Stripe + randomBelow(MaxRegionSize), Granule) : 0;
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

/// A held object's addresses count as taken, even if it has been unmapped.
static long reserveAt(uintptr_t Start, size_t Size) {
  return findUnmappedIn({Start, Start + Size}) ? -EEXIST
                                               : os::mapNoReplace(Start, Size);
}

/// Reserves \p Size bytes at the start of a granule, and a page on each side.
/// Returns the start, or 0.
static uintptr_t reserve(size_t Size) {
  for (unsigned Attempt = 0; Attempt < 16; ++Attempt) {
    // A place that a limit has refused is kept for the next region.
    static uintptr_t Refused;
    const uintptr_t Hint = Refused ? Refused : chooseHint();
    if (!Hint)
      break;
    const long Error = reserveAt(Hint - PageSize, Size + 2 * PageSize);
    Refused = Error && Error != -EEXIST ? Hint : 0;
    if (!Error)
      return Hint;
    if (Refused)
      break;
  }
  const size_t Whole = Size + Granule + PageSize;
  const long Mapping = os::map(0, Whole, PROT_NONE);
  if (failed(Mapping))
    return 0;
  if (findUnmappedIn({uintptr_t(Mapping), Mapping + Whole})) {
    os::unmap(Mapping, Whole);
    return 0;
  }
  const uintptr_t Start = alignUp(Mapping + PageSize, Granule);
  const uintptr_t End = Start + Size + PageSize;
  os::unmap(Mapping, Start - PageSize - Mapping);
  os::unmap(End, Mapping + Whole - End);
  return Start;
}

bool Region::extend(size_t Size, bool IsAccessible) {
  if (!Start || End - Start + Size > MaxRegionSize ||
      failed(reserveAt(End + PageSize, Size)))
    return false;
  if (IsAccessible && !open(End, Size)) {
    os::unmap(End + PageSize, Size);
    os::protect(End, PageSize, PROT_NONE);
    return false;
  }
  End += Size;
  return true;
}

/// Moves the fence up to what has been cut, and gives back the rest.
void Region::close() {
  const uintptr_t Fence = alignUp(Next, PageSize);
  if (Fence != End && revokePages(Fence, PageSize))
    os::unmap(Fence + PageSize, End - Fence);
}

bool Region::replace(size_t Size, bool IsAccessible) {
  const uintptr_t New = reserve(Size);
  if (!New)
    return false;
  if (IsAccessible && !open(New, Size)) {
    unmapPages(New - PageSize, Size + 2 * PageSize);
    return false;
  }
  close();
  Start = Next = New;
  End = New + Size;
  return true;
}

uintptr_t Region::cut(size_t Size, size_t Spare, bool IsAccessible) {
  auto Grow = [&](size_t Wanted) {
    return extend(alignUp(Wanted - (End - Next), Granule), IsAccessible) ||
           replace(alignUp(Wanted, Granule), IsAccessible);
  };
  // A limit may allow only what is needed.
  if (End - Next < Size && !(Spare && Grow(Size + Spare)) && !Grow(Size))
    return 0;
  Next += Size;
  return Next - Size;
}

uintptr_t cutBag(unsigned Class, size_t Size, size_t &Gap) {
  Region &Own = Bags[Class];
  Gap = Own.Start ? randomBelow(2) * Granule : 0;
  const uintptr_t Start = Own.cut(Gap + Size, 0, Class != EmptyClass);
  if (!Start)
    return 0;
  BagBounds = BagBounds.joined({Start, Own.Next});
  __atomic_store_n(&BagBytes, BagBytes + Gap + Size, __ATOMIC_RELAXED);
  return Start + Gap;
}

Range boundsOfBags() { return BagBounds; }

bool isFence(uintptr_t Address) {
  const uintptr_t Page = alignDown(Address, PageSize);
  for (const Region &Each : Bags)
    if (Each.Start && (Page == Each.Start - PageSize || Page == Each.End))
      return true;
  return false;
}

void *cutMetadata(size_t Size) {
  constexpr size_t Line = 64;
  // The gap has room for the header, should this begin a region.
  const size_t Gap = (1 + randomBelow(4)) * Line;
  const uintptr_t Start =
      Metadata.cut(Gap + alignUp(Size, Line), 2 * Granule, true);
  if (!Start)
    return nullptr;
  if (Start == Metadata.Start) {
    auto *New = reinterpret_cast<MetadataHeader *>(Start);
    New->Previous = LatestMetadata;
    LatestMetadata = New;
  }
  LatestMetadata->End = alignUp(Metadata.Next, PageSize);
  return reinterpret_cast<void *>(Start + Gap);
}

size_t metadataBytesAt(uintptr_t Address) {
  for (const auto *Each = LatestMetadata; Each; Each = Each->Previous)
    if (Range{uintptr_t(Each), Each->End}.contains(Address))
      return Each->End - Address;
  return 0;
}

} // namespace backstop::freeguard
