//===- RemapBackend.cpp - The paper's back end ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/RemapBackend.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SubheapBase.h"
#include "os/Memory.h"

namespace backstop::oscar {

static Object place(Block &Home, unsigned Page, size_t Offset,
                    const Request &Wanted) {
  const Backing Memory = Home.backing(Page);
  SlabList::take({Memory.Source, Memory.Offset + Offset},
                 Home.footprint(Wanted.Size));
  const Object New = {&Home, Home.records(Page), Page};
  *New.Known = Record::live(Offset, Wanted.Size, Wanted.From);
  Home.Open &= ~Home.pagesOf(Page, *New.Known);
  Home.Held |= Home.pagesOf(Page, *New.Known);
  return New;
}

static void dropPages(SubheapBase &Owner, Block &Home, uint64_t Pages) {
  Home.Open &= ~Pages;
  Home.Held &= ~Pages;
  Home.Unmapped |= Pages;
  if (!Home.isDead())
    return;
  setEntry(Home.Start, nullptr);
  Owner.Views.removeBlock(Home);
}

Object RemapBackend::takeSpare(const Request &Wanted) {
  for (unsigned I = SpareCount; I--;) {
    const Alias Spare = Spares[I];
    const Backing Behind = Spare.Home->backing(Spare.Page);
    const size_t Length = Spare.Home->footprint(Wanted.Size);
    const size_t End = Behind.Offset + PageSize;
    const size_t At =
        Behind.Source->find(Behind.Offset, End, Length, Wanted.Alignment);
    if (At + Length > End)
      continue;
    Spares[I] = Spares[--SpareCount];
    return place(*Spare.Home, Spare.Page, At - Behind.Offset, Wanted);
  }
  return {};
}

void RemapBackend::dropSpares(SubheapBase &Owner) {
  while (SpareCount) {
    const Alias Spare = Spares[--SpareCount];
    unmapWhole(Spare.Home->page(Spare.Page), PageSize);
    dropPages(Owner, *Spare.Home, uint64_t(1) << Spare.Page);
  }
}

Backing RemapBackend::findRoom(SlabList &From, unsigned Tier,
                               const Request &Wanted) {
  const size_t Length =
      alignUp(max<size_t>(Wanted.Size, 1), size_t(1) << shiftOfTier(Tier));
  for (;; SlabList::noteFit(Memory, /*HadRoom=*/false), Memory = {}) {
    if (!Memory.Source && !(Memory = From.findRange(Tier, BlockSize)).Source)
      return {};
    const size_t End = Memory.Offset + BlockSize;
    const size_t At =
        Memory.Source->find(Memory.Offset, End, Length, Wanted.Alignment);
    if (At < End)
      return {Memory.Source, At};
  }
}

/// Makes sure that Home has \p Count open pages, and one more, which keeps the
/// block from dying.
bool RemapBackend::reservePages(SubheapBase &Owner, unsigned Tier,
                                unsigned Count) {
  if (Home && Page + Count < BlockPages)
    return true;
  if (!Owner.Views.prepareBlock(Owner, View::Kind::Remapped, 1))
    return false;
  if (Home) {
    os::unmap(Home->page(Page), (BlockPages - Page) * PageSize);
    dropPages(Owner, *Home, ~uint64_t(0) << Page);
    Home = nullptr;
  }
  if (Current && Current->Frontier == Current->End) {
    Owner.Views.leave(*Current);
    Current = nullptr;
  }
  if (!Current && !(Current = Owner.Views.reserve(View::Kind::Remapped,
                                                  SpanSize, SpanSize)))
    return false;
  Home = &Owner.Views.addBlock(*Current, 1, shiftOfTier(Tier));
  Page = 0;
  return true;
}

RemapBackend::Alias RemapBackend::claimPages(Backing Behind, unsigned Count) {
  for (unsigned I = 0; I < Count; ++I)
    Home->backings()[Page + I] = {Behind.Source, Behind.Offset + I * PageSize};
  Page += Count;
  return {Home, Page - Count};
}

Object RemapBackend::take(SubheapBase &Owner, unsigned Tier,
                          const Request &Wanted) {
  if (!Spares && !(Spares = reinterpret_cast<Alias *>(
                       heap::mapPages(MaxSpares * sizeof(Alias))))) {
    noteMappingError(-ENOMEM);
    return {};
  }
  if (Wanted.Size <= PageSize)
    if (const Object New = takeSpare(Wanted))
      return New;
  const Backing Room = findRoom(Owner.Slabs[Tier], Tier, Wanted);
  const size_t Offset = Room.Offset % PageSize;
  const unsigned Count =
      (Offset + max<size_t>(Wanted.Size, 1) - 1) / PageSize + 1;
  if (!Room.Source || !reservePages(Owner, Tier, Count))
    return {};
  const Backing Behind = {Room.Source, Room.Offset - Offset};
  if (const long Result = mapAlias(Behind, Count * PageSize, Home->page(Page));
      failed(Result)) {
    noteMappingError(Result);
    return {};
  }
  countMappings(1);
  const Alias New = claimPages(Behind, Count);
  return place(*New.Home, New.Page, Offset, Wanted);
}

void RemapBackend::free(SubheapBase &Owner, unsigned Tier, Object Freed) {
  Block &Old = *Freed.Home;
  const uint64_t Pages = Old.pagesOf(Freed.Page, *Freed.Known);
  const uintptr_t Start = Old.startOf(Pages), Length = Old.endOf(Pages) - Start;
  const Backing Behind = Old.backing(Freed.Page);
  Freed.Known->IsLive = false;
  if (Length == PageSize && SpareCount < MaxSpares && mayRemap() &&
      reservePages(Owner, Tier, 1) &&
      !failed(os::move(Start, PageSize, Home->page(Page), PageSize)))
    Spares[SpareCount++] = claimPages(Behind, 1);
  else
    unmapWhole(Start, Length);
  SlabList::give({Behind.Source, Behind.Offset + Freed.Known->offset()},
                 Old.footprint(Freed.Known->Size));
  dropPages(Owner, Old, Pages);
}

} // namespace backstop::oscar
