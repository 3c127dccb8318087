//===- Block.h - The metadata of virtual pages ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A view is a range of addresses that was mapped at once. It is made of blocks
// of 64 pages, and a block has a record for each object that it was ever given.
// A page goes through four states. It is open while it may get objects, held
// while one of them lives, pending once they are freed, and dead once it is
// inaccessible.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_BLOCK_H
#define BACKSTOP_MECHANISMS_OSCAR_BLOCK_H

#include "services/heap/Misuse.h"

namespace backstop::oscar {

struct SubheapBase;
class Slab;

constexpr unsigned BlockPages = 64;
constexpr size_t BlockSize = BlockPages * PageSize;
/// At most this many objects share a page.
constexpr unsigned MaxWidth = 64;
/// A span is the range that one page table maps.
constexpr size_t SpanSize = 512 * PageSize;
constexpr size_t MaxArenaSize = size_t(32) << 40;
/// An object whose size or alignment is larger gets a dedicated view.
constexpr size_t MaxBulkSize = BlockSize / 2;

/// Returns a mask of \p Count bits from \p First on. \p Count is from 1 to 64.
constexpr uint64_t bitRange(size_t First, size_t Count) {
  return ~uint64_t(0) >> (64 - Count) << First;
}

/// Calls \p Visit with each longest run of bits in \p Mask.
template <typename Function> void forEachRun(uint64_t Mask, Function Visit) {
  while (Mask) {
    const uint64_t Rest = Mask & (Mask + (Mask & -Mask));
    Visit(Mask ^ Rest);
    Mask = Rest;
  }
}

/// Describes one object, live or freed. An unused record is all zero.
struct Record {
  uint32_t IsLive : 1;
  uint32_t From : 2;
  /// This is the object's offset in its page, in units of MinAlignment.
  uint32_t Position : 8;
  uint32_t Size : 21;

  static Record live(uintptr_t Address, size_t Size, heap::Family From) {
    return {true, uint32_t(From),
            uint32_t(Address % PageSize / heap::MinAlignment), uint32_t(Size)};
  }
  bool wasUsed() const { return From; }
  size_t offset() const { return Position * heap::MinAlignment; }
};

/// Names the memory behind an address, as an offset in a slab. Source is null
/// for private memory, which has no alias.
struct Backing {
  Slab *Source;
  size_t Offset;
};

struct View {
  enum class Kind : uint8_t {
    Bulk,      ///< Its pages are handed out one by one.
    Dedicated, ///< It holds one object, and has only its first block.
    Remapped,  ///< Each object in it is mapped by itself.
  };

  uintptr_t Start, End;
  /// Blocks have been made for the addresses below this one.
  uintptr_t Frontier;
  Backing Memory;
  size_t DedicatedSize;
  /// This reference count has one for each of the view's blocks, and one for
  /// the back end while that hands out its pages.
  uint32_t Users;
  /// In a pool's view, these count the live objects and all objects so far.
  uint32_t LiveCount, TotalCount;
  Kind Is;
  bool IsInPool, HasMarkers;
  /// This is set if the view's private memory may come from, and go to, the
  /// recycler.
  bool IsRecycled;
  View *Previous, *Next, *NextOpen;
};

/// Records the kind and the age of a page's first object, for Lifetimes.
struct Birth {
  uint16_t Key, Time;
};

/// Describes a page that takes several objects.
struct SharedPage {
  Birth First;
  /// These count the objects that the page was ever given, and the live ones.
  uint8_t Count, LiveCount;
};

struct Block {
  /// The owner never changes, even while the block is spare, so it can be read
  /// before its lock is held.
  SubheapBase *Owner;
  View *Parent;
  uintptr_t Start;
  /// Each mask has a bit for each page. Open pages may still get an object, and
  /// held ones have a live object.
  uint64_t Open;
  uint64_t Held;
  /// Pending pages have only freed objects, but are still accessible and keep
  /// their memory.
  uint64_t Pending;
  /// These pending pages have stayed accessible for lack of mappings.
  uint64_t Deferred;
  uint64_t Unmapped;
  /// Links the block into the quarantine's queue, or into the list of spares.
  Block *Next;
  /// This is the number of records for each page.
  uint8_t Width;
  /// The sizes of the block's objects are rounded up to 1 << Shift.
  uint8_t Shift;
  bool IsQueued;

  Record *records(unsigned Page) {
    return reinterpret_cast<Record *>(this + 1) + size_t(Page) * Width;
  }
  /// Returns the positions of a page's records, packed for a quick search. They
  /// exist only if Width > 1, and so does shared().
  uint8_t *positions(unsigned Page) {
    return reinterpret_cast<uint8_t *>(records(BlockPages)) +
           size_t(Page) * Width;
  }
  SharedPage &shared(unsigned Page) {
    return reinterpret_cast<SharedPage *>(positions(BlockPages))[Page];
  }
  /// Returns an array with an entry for each page. It exists only in a remapped
  /// view.
  Backing *backings() {
    return reinterpret_cast<Backing *>(records(BlockPages));
  }

  uintptr_t page(unsigned Index) const { return Start + Index * PageSize; }
  uintptr_t startOf(uint64_t Pages) const {
    return page(__builtin_ctzl(Pages));
  }
  uintptr_t endOf(uint64_t Pages) const {
    return page(BlockPages - __builtin_clzl(Pages));
  }

  size_t footprint(size_t Size) const {
    return alignUp(max<size_t>(Size, 1), size_t(1) << Shift);
  }
  uint64_t pagesOf(unsigned Page, Record Object) const {
    return bitRange(
        Page, (Object.offset() + footprint(Object.Size) - 1) / PageSize + 1);
  }
  Backing backing(unsigned Page) {
    if (Parent->Is == View::Kind::Remapped)
      return backings()[Page];
    return {Parent->Memory.Source,
            Parent->Memory.Offset + (page(Page) - Parent->Start)};
  }

  bool isDead() const { return !(Open | Held); }
};

/// Describes the object that an allocation asks for.
struct Request {
  size_t Size, Alignment;
  heap::Family From;
};

/// Refers to an object, live or freed, in a block whose subheap is locked. It
/// converts to false if there is no object.
struct Object {
  Block *Home = nullptr;
  Record *Known = nullptr;
  unsigned Page = 0;

  explicit operator bool() const { return Known; }
  bool isDedicated() const { return Home->Parent->Is == View::Kind::Dedicated; }
  bool isAliased() const { return Home->backing(Page).Source; }
  uintptr_t start() const { return Home->page(Page) + Known->offset(); }
  size_t size() const {
    return isDedicated() ? Home->Parent->DedicatedSize : Known->Size;
  }
  heap::ObjectInfo describe() const {
    return {start(), size(), heap::Family(Known->From)};
  }
};

/// Returns the index of the first of \p Count bytes that equals \p Wanted, or
/// else at least \p Count. It may read 15 bytes more.
inline unsigned findByte(const uint8_t *Bytes, unsigned Count, uint8_t Wanted) {
  constexpr unsigned Step = 16;
  using Group = uint8_t __attribute__((ext_vector_type(Step)));
  using Flags = bool __attribute__((ext_vector_type(Step)));
  uint64_t Matches = 0;
  for (unsigned I = 0; I < Count; I += Step) {
    Group Next;
    __builtin_memcpy(&Next, Bytes + I, Step);
    const Flags Equal = __builtin_convertvector(Next == Wanted, Flags);
    Matches |= uint64_t(__builtin_bit_cast(uint16_t, Equal)) << I;
  }
  return Matches ? __builtin_ctzl(Matches) : Count;
}

/// Returns the object of \p Home that starts at \p Address, if any.
inline Object objectAt(Block &Home, uintptr_t Address) {
  const unsigned Page = Address / PageSize % BlockPages;
  Record *Known = Home.records(Page);
  if (Home.Width > 1) {
    const unsigned Index = findByte(Home.positions(Page), Home.Width,
                                    Address % PageSize / heap::MinAlignment);
    if (Index >= Home.Width)
      return {};
    Known += Index;
  }
  if (!Known->wasUsed() || Known->offset() != Address % PageSize)
    return {};
  return {&Home, Known, Page};
}

/// Returns the object of \p Home that contains \p Address, if any.
inline Object objectAround(Block &Home, uintptr_t Address) {
  for (unsigned Page = 0; Page < BlockPages; ++Page)
    for (unsigned I = 0; I < Home.Width; ++I)
      if (Object Each = {&Home, Home.records(Page) + I, Page};
          Each.Known->wasUsed() &&
          Address - Each.start() < max<size_t>(Each.size(), 1))
        return Each;
  return {};
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_BLOCK_H
