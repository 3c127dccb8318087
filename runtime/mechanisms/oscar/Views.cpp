//===- Views.cpp - A subheap's views and blocks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Views.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/Slab.h"
#include "os/Memory.h"

namespace backstop::oscar {

static size_t BulkViewCount;

size_t viewSize() {
  size_t Doublings = __atomic_load_n(&BulkViewCount, __ATOMIC_RELAXED) /
                     (min<size_t>(knownMappingLimit(), 1 << 16) / 32 + 1);
  // The few mappings that holes have left must last.
  if (mustSpareMappings())
    Doublings += 4;
  size_t Size = BlockSize << min<size_t>(Doublings, 10);
  // A survivor holds all of its view's addresses, so a small arena needs many.
  while (Size > BlockSize && Size > arenaSize() / 256)
    Size /= 2;
  return Size;
}

View *ViewList::reserve(View::Kind Is, size_t Size, size_t Alignment) {
  if (!SpareViews &&
      !(SpareViews = static_cast<View *>(Source.cut(sizeof(View)))))
    return nullptr;
  const uintptr_t Start =
      takeRange(Size, max(Alignment, Size >= SpanSize ? SpanSize : BlockSize));
  if (!Start)
    return nullptr;
  View *New = SpareViews;
  SpareViews = New->Next;
  New->Start = New->Frontier = Start;
  New->End = Start + Size;
  New->Users = 1;
  New->Is = Is;
  if ((New->Next = First))
    First->Previous = New;
  if (Is == View::Kind::Bulk)
    __atomic_fetch_add(&BulkViewCount, 1, __ATOMIC_RELAXED);
  return First = New;
}

void ViewList::recycle(View &Dead) {
  if (Dead.Is == View::Kind::Bulk)
    __atomic_fetch_sub(&BulkViewCount, 1, __ATOMIC_RELAXED);
  (Dead.Previous ? Dead.Previous->Next : First) = Dead.Next;
  if (Dead.Next)
    Dead.Next->Previous = Dead.Previous;
  // A scan would take its addresses for pointers.
  Dead = {};
  Dead.Next = SpareViews;
  SpareViews = &Dead;
}

void ViewList::cancel(View &Unused) {
  cancelRange(Unused.Start, Unused.End - Unused.Start);
  recycle(Unused);
}

/// Maps private memory in place of reserved addresses.
static long mapPrivate(uintptr_t Start, size_t Size) {
  auto Map = [&] {
    return os::map(Start, Size, PROT_READ | PROT_WRITE, MAP_FIXED);
  };
  // The limit on locked memory counts the old mapping along with the new one.
  const long Result = Map();
  return Result == -EAGAIN && !failed(os::unmap(Start, Size)) ? Map() : Result;
}

View *ViewList::open(View::Kind Is, Backing Memory, size_t Size,
                     size_t Alignment) {
  View *New = reserve(Is, Size, Alignment);
  if (!New)
    return nullptr;
  // A signal handler may fork as the call returns.
  New->Memory = Memory;
  const long Result = Memory.Source ? mapAlias(Memory, Size, New->Start)
                                    : mapPrivate(New->Start, Size);
  if (failed(Result)) {
    noteMappingError(Result);
    cancel(*New);
    return nullptr;
  }
  countMappings(1);
  return New;
}

void ViewList::leave(View &Used) {
  if (--Used.Users)
    return;
  unmapTombstones(Used);
  forgetRange(Used.Start, Used.End - Used.Start);
  recycle(Used);
}

/// Returns the size of the arrays that follow a Block.
static size_t tailSize(View::Kind Is, unsigned Width) {
  const size_t Extra = Is == View::Kind::Remapped ? sizeof(Backing)
                       : Width > 1                ? Width + sizeof(SharedPage)
                                                  : 0;
  return BlockPages * (Width * sizeof(Record) + Extra);
}

bool ViewList::prepareBlock(SubheapBase &Owner, View::Kind Is, unsigned Width) {
  Block *&Spare = spareBlocks(Is, Width);
  if (!Spare && (Spare = static_cast<Block *>(
                     Source.cut(sizeof(Block) + tailSize(Is, Width)))))
    Spare->Owner = &Owner;
  return Spare;
}

Block &ViewList::addBlock(View &Parent, unsigned Width, unsigned Shift) {
  Block *&Spare = spareBlocks(Parent.Is, Width);
  Block &New = *Spare;
  Spare = New.Next;
  New.Parent = &Parent;
  New.Start = Parent.Frontier;
  New.Open = ~uint64_t(0);
  New.Held = New.Pending = New.Deferred = New.Unmapped = 0;
  New.Width = Width;
  New.Shift = Shift;
  __builtin_memset(New.records(0), 0, tailSize(Parent.Is, Width));
  Parent.Frontier += BlockSize;
  ++Parent.Users;
  setEntry(New.Start, &New);
  return New;
}

void ViewList::removeBlock(Block &Dead) {
  View &Parent = *Dead.Parent;
  Block *&Spare = spareBlocks(Parent.Is, Dead.Width);
  const uintptr_t Start = Dead.Start;
  const uintptr_t End = Parent.Is == View::Kind::Dedicated
                            ? alignUp(Parent.End, BlockSize)
                            : Start + BlockSize;
  Dead.Start = 0;
  Dead.Next = Spare;
  Spare = &Dead;
  leave(Parent);
  Stacks.add(Start, End);
}

/// Makes \p End the end of a view, unless that is earlier already.
static bool shorten(View &Used, uintptr_t End) {
  const size_t Size = Used.End - Used.Start;
  if (End >= Used.End || !areMappingsPlentiful() || !unmapTail(Used, End))
    return false;
  shortenRange(Used.Start, Size, End - Used.Start);
  return true;
}

bool ViewList::unmapUnused() {
  bool Unmapped = false;
  for (View *Each = First; Each; Each = Each->Next) {
    if (Each->IsInPool)
      continue;
    if (Each->Is == View::Kind::Bulk) {
      Unmapped |= shorten(*Each, Each->Frontier);
      Unmapped |= unmapDeadPages(*Each);
    } else if (Each->Is == View::Kind::Dedicated) {
      const size_t Size = max<size_t>(Each->DedicatedSize, 1);
      Unmapped |= shorten(*Each, Each->Start + alignUp(Size, PageSize));
    }
  }
  return Unmapped;
}

} // namespace backstop::oscar
