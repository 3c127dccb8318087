//===- Subheap.cpp - One independently locked part of the heap ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Subheap.h"
#include "mechanisms/oscar/Dedicated.h"
#include "mechanisms/oscar/ForkState.h"

namespace backstop::oscar {

static bool isSample(Object Each) {
  return Each.Home->Width > 1 && Parameters->Predicts != Predictor::None &&
         Each.Known == Each.Home->records(Each.Page);
}

Object Subheap::allocateShared(const Request &Wanted, uintptr_t Caller) {
  const unsigned Tier = tierOf(max(Wanted.Size, Wanted.Alignment));
  if (Parameters->UsesRemap)
    return Remapped[Tier].take(*this, Tier, Wanted);
  if (Parameters->Predicts == Predictor::None ||
      !staysInPage(shiftOfTier(Tier)))
    return Shared[Tier].take(*this, Tier, Wanted);
  const uint16_t Key = Lifetimes::keyOf(Wanted.Size, Caller);
  const Object New =
      (Ages.diesYoung(Key) ? Young : Shared)[Tier].take(*this, Tier, Wanted);
  if (New && isSample(New))
    New.Home->shared(New.Page).First = Ages.noteBirth(Key);
  return New;
}

/// Objects of a few pages mostly use them all, and one call for many pages
/// costs less than a fault for each. So one that reaches a new quarter of its
/// block brings that in.
static void prefaultNext(Object New) {
  constexpr size_t Quarter = BlockSize / 4;
  const uintptr_t Next = alignUp(New.start() + 1, Quarter);
  if (New.size() < 4 * PageSize && Next % BlockSize &&
      Next <= New.start() + New.Home->footprint(New.size()))
    heap::populatePages(Next, Quarter);
}

Object Subheap::allocate(const Request &Wanted, uintptr_t Caller) {
  if (Wanted.Size < MinPrivateSize && Wanted.Alignment < PageSize &&
      Parameters->CanAlias && !isSharingRefused() && !isForkUnderWay()) {
    const Object New = allocateShared(Wanted, Caller);
    Census.add(bool(New));
    return New;
  }
  if (isRecyclable(Wanted))
    return Recycling.take(*this, RecycledTier, Wanted);
  if (max(Wanted.Size, Wanted.Alignment) > MaxBulkSize)
    return allocateDedicated(*this, {}, Wanted);
  const Object New = Private.take(*this, PrivateTier, Wanted);
  if (New)
    prefaultNext(New);
  return New;
}

void Subheap::free(const Object &Live) {
  if (Live.isAliased())
    Census.add(-1);
  switch (Live.Home->Parent->Is) {
  case View::Kind::Bulk:
    if (isSample(Live))
      Ages.noteDeath(Live.Home->shared(Live.Page).First);
    return Freed.add(Views, Live);
  case View::Kind::Dedicated:
    return freeDedicated(Live);
  case View::Kind::Remapped:
    const unsigned Tier = tierOfShift(Live.Home->Shift);
    return Remapped[Tier].free(*this, Tier, Live);
  }
}

Object Subheap::resize(Object Live, size_t Size) {
  if (Live.isDedicated())
    return resizeDedicated(Live, Size);
  if (Size > MaxBulkSize || (Size >= MinPrivateSize && Live.isAliased()))
    return {};
  Block &Home = *Live.Home;
  const Record New = Record::live(Live.start(), Size, heap::Family::Malloc);
  const size_t Had = Home.footprint(Live.size()), Needs = Home.footprint(Size);
  if (Live.Known->offset() + Needs > (BlockPages - Live.Page) * PageSize ||
      Home.pagesOf(Live.Page, New) != Home.pagesOf(Live.Page, *Live.Known))
    return {};
  if (Needs != Had) {
    Backing End = Home.backing(Live.Page);
    End.Offset += Live.Known->offset() + min(Had, Needs);
    if (Needs < Had)
      SlabList::give(End, Had - Needs);
    else if (!isForkUnderWay() &&
             End.Source->canExtend(End.Offset, Needs - Had))
      SlabList::take(End, Needs - Had);
    else
      return {};
  }
  *Live.Known = New;
  return Live;
}

void Subheap::flush() {
  if (Lingering.Count)
    recountMappings();
  unmapLingering(*this, Lingering.Count);
  Freed.flush(Views);
  Freed.Recycled.clear(Views);
  for (RemapBackend &Tier : Remapped)
    Tier.dropSpares(*this);
}

bool Subheap::trim() {
  flush();
  bool Released = false;
  for (SlabList &Tier : Slabs)
    Released |= Tier.trim();
  return Released;
}

bool Subheap::unmapUnused() {
  flush();
  bool Unmapped = Views.unmapUnused();
  // A remapped view does not say which slabs it aliases.
  if (!Parameters->UsesRemap && !isForkUnderWay())
    for (SlabList &Tier : Slabs)
      Unmapped |= Tier.unmapUnused(Views.first());
  return Unmapped;
}

void Subheap::addUsage(heap::Usage &Total) const {
  for (const SlabList &Tier : Slabs)
    Tier.addUsage(Total);
  for (const View *Each = Views.first(); Each; Each = Each->Next) {
    if (Each->Memory.Source || Each->Is == View::Kind::Remapped)
      continue;
    if (Each->Is == View::Kind::Dedicated) {
      if (entryOf(Each->Start)->Held) {
        Total.Large += Each->DedicatedSize;
        ++Total.LargeCount;
      }
      continue;
    }
    forEachEntry(*Each, [&](uintptr_t, const Block *Entry) {
      const size_t Size =
          isBlock(Entry) ? __builtin_popcountl(Entry->Held) * PageSize : 0;
      Total.Held += Size;
      Total.InUse += Size;
    });
  }
}

} // namespace backstop::oscar
