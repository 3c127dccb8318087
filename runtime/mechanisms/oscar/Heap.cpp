//===- Heap.cpp - One of the heaps that threads share out -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Heap.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/Solo.h"

namespace backstop::oscar {

static bool isSample(Object Each) {
  return Each.Home->Width > 1 && Parameters->Predicts != Predictor::None &&
         Each.Known == Each.Home->records(Each.Page);
}

Object Heap::allocateShared(const Request &Wanted, uintptr_t Caller) {
  const unsigned Tier = tierOf(max(Wanted.Size, Wanted.Alignment));
  if (Parameters->MapsSingly)
    return SinglyMapped[Tier].take(*this, Tier, Wanted);
  if (Parameters->Predicts == Predictor::None ||
      !staysInPage(shiftOfTier(Tier)))
    return Shared[Tier].take(*this, Tier, Wanted);
  const uint16_t Key = Lifetimes::keyOf(Wanted.Size, Caller);
  const Object New =
      (Ages.diesYoung(Key) ? Young : Shared)[Tier].take(*this, Tier, Wanted);
  if (New && isSample(New))
    New.Home->births()[New.Page] = Ages.noteBirth(Key);
  return New;
}

Object Heap::allocate(const Request &Wanted, uintptr_t Caller) {
  // A program may treat whole pages as its own, with madvise or mprotect.
  if (Wanted.Size < MinPrivateSize && Wanted.Alignment < PageSize &&
      Parameters->IsReady && !isSharingRefused() && !isForkUnderWay())
    return allocateShared(Wanted, Caller);
  if (max(Wanted.Size, Wanted.Alignment) <= MaxSweptSize)
    return Private.take(*this, PrivateTier, Wanted);
  return allocateSolo(*this, {}, Wanted);
}

void Heap::free(Object Live) {
  switch (Live.Home->Parent->Is) {
  case View::Kind::Bulk:
    if (isSample(Live))
      Ages.noteDeath(Live.Home->births()[Live.Page]);
    return Freed.add(Views, Live);
  case View::Kind::Solo:
    return freeSolo(Live);
  case View::Kind::Singles:
    const unsigned Tier = tierOfShift(Live.Home->Shift);
    return SinglyMapped[Tier].free(*this, Tier, Live);
  }
}

Object Heap::resize(Object Live, size_t Size) {
  if (Live.isSolo())
    return resizeSolo(Live, Size);
  if (Size > MaxSweptSize)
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
      Store::give(End, Had - Needs);
    else if (!isForkUnderWay() &&
             End.Source->canExtend(End.Offset, Needs - Had))
      Store::take(End, Needs - Had);
    else
      return {};
  }
  *Live.Known = New;
  return Live;
}

void Heap::flush() {
  Freed.flush(Views);
  for (Singles &Tier : SinglyMapped)
    Tier.dropSpares(*this);
}

bool Heap::trim() {
  flush();
  bool Released = false;
  for (Store &Tier : Stores)
    Released |= Tier.trim();
  return Released;
}

void Heap::addUsage(heap::Usage &Total) const {
  for (const Store &Tier : Stores)
    Tier.addUsage(Total);
  for (const View *Each = Views.first(); Each; Each = Each->Next) {
    if (Each->Memory.Source || Each->Is == View::Kind::Singles)
      continue;
    if (Each->Is == View::Kind::Solo) {
      Total.Large += Each->SoloSize;
      ++Total.LargeCount;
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
