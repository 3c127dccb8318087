//===- ViewBackend.cpp - Handing out the pages of views -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ViewBackend.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Crowding.h"
#include "mechanisms/oscar/SubheapBase.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::oscar {

/// Returns where in a page to look first. If every object started its page,
/// they would all compete for a few sets of the cache.
static size_t colorOf(unsigned Page) { return size_t(Page) * 37 % 64 * 64; }

/// Returns the size for the next view of a back end that has opened \p Blocks
/// blocks. Where pages are shared, mapping them is much of the remaining cost.
static size_t nextViewSize(size_t Blocks) {
  constexpr size_t ManyBlocks = 16, BusySize = 4 * BlockSize;
  if (Parameters->Width <= 1 || Parameters->ArenaSize || Blocks < ManyBlocks)
    return viewSize();
  return max(viewSize(), min(mappingStep(), BusySize));
}

static View *openView(SubheapBase &Owner, unsigned Tier, size_t Size) {
  if (Tier == RecycledTier) {
    View *New = Owner.Freed.Recycled.take();
    if (New || (New = Owner.Views.open(View::Kind::Bulk, {}, viewSize())))
      New->IsRecycled = true;
    return New;
  }
  if (Tier == PrivateTier)
    return Owner.Views.open(View::Kind::Bulk, {},
                            Parameters->ArenaSize ? Size
                                                  : max(Size, mappingStep()));
  const Backing Range = Owner.Slabs[Tier].findRange(Tier, Size);
  return Range.Source ? Owner.Views.open(View::Kind::Bulk, Range, Size)
                      : nullptr;
}

static void prefault(const Block &New, const Chunk &Behind, bool IsFirst) {
  if (Behind.Is == Chunk::State::Resident) {
    // A read fault maps the resident pages around it, at less cost than
    // madvise.
    constexpr unsigned FaultAround = 16;
    for (unsigned Page = 0; Page < BlockPages; Page += FaultAround)
      (void)*reinterpret_cast<const volatile char *>(New.page(Page));
  } else if (staysInPage(New.Shift) && !IsFirst) {
    // A small program may never need the rest of its first chunk, or of a chunk
    // for larger objects.
    populateSharedPages(New.Start, BlockSize);
  }
}

bool ViewBackend::openBlock(SubheapBase &Owner, unsigned Tier) {
  const bool IsPrivate = Tier >= TierCount, IsFirst = !Current;
  const unsigned Shift =
      IsPrivate ? __builtin_ctzl(PageSize) : shiftOfTier(Tier);
  const unsigned Width =
      staysInPage(Shift) ? crowdedWidth(Owner.Freed.Neighbours.chooseWidth())
                         : 1;
  if (!Owner.Views.prepareBlock(Owner, View::Kind::Bulk, Width))
    return false;
  for (;; ViewList::skipBlock(*Current)) {
    if (Current && Current->Frontier == Current->End) {
      Owner.Views.leave(*Current);
      Current = nullptr;
    }
    if (!Current && !(Current = openView(Owner, Tier, nextViewSize(Blocks))))
      return false;
    Memory = {Current->Memory.Source,
              Current->Memory.Offset + (Current->Frontier - Current->Start)};
    if (IsPrivate || Memory.Source->chunkAt(Memory.Offset).isWorthAliasing())
      break;
  }
  Home = &Owner.Views.addBlock(*Current, Width, Shift);
  ++Blocks;
  Page = PagesUsed = 0;
  Hint = BytesUsed = 0;
  if (!IsPrivate)
    prefault(*Home, Memory.Source->chunkAt(Memory.Offset), IsFirst);
  return true;
}

void ViewBackend::closeBlock(SubheapBase &Owner) {
  // Shared mode saves so many pages that it can leave a chunk less full, rather
  // than map it for a few objects.
  if (Memory.Source && Parameters->Width > 1)
    SlabList::noteFit(Memory, PagesUsed >= BlockPages * 3 / 4, BytesUsed / 4);
  else if (Memory.Source)
    SlabList::noteFit(Memory, PagesUsed >= BlockPages * 3 / 8);
  Block &Done = *Home;
  Home = nullptr;
  OnPage = 0;
  Owner.Freed.close(Owner.Views, Done, 0);
}

/// Returns an offset in the block, or BlockSize if there is no room.
size_t ViewBackend::findRoom(const Request &Wanted) const {
  const size_t Length = Home->footprint(Wanted.Size), From = Page * PageSize;
  if (!Memory.Source) {
    const size_t At = alignUp(From, Wanted.Alignment);
    return At + Length <= BlockSize ? At : BlockSize;
  }
  auto Find = [&](size_t First, size_t End) {
    return Memory.Source->find(Memory.Offset + First, Memory.Offset + End,
                               Length, Wanted.Alignment) -
           Memory.Offset;
  };
  if (Hint > From)
    if (const size_t At = Find(Hint, From + PageSize); At < From + PageSize)
      return At;
  return Find(From, BlockSize);
}

void ViewBackend::turnTo(SubheapBase &Owner, unsigned NewPage) {
  if (NewPage == BlockPages)
    return closeBlock(Owner);
  Page = NewPage;
  OnPage = 0;
  Hint = Page * PageSize + (staysInPage(Home->Shift) ? colorOf(Page) : 0);
  if (Home->Width > 1)
    Owner.Freed.close(Owner.Views, *Home, ~uint64_t(0) << Page);
  else
    Home->Open = ~uint64_t(0) << Page;
}

/// Makes an object of \p Length bytes at the offset \p At, which lies in Page.
__attribute__((always_inline)) inline Object
ViewBackend::place(SubheapBase &Owner, size_t At, size_t Length,
                   const Request &Wanted) {
  Block &In = *Home;
  const Object New = {&In, In.records(Page) + OnPage, Page};
  const unsigned Index = OnPage++, Width = In.Width;
  *New.Known = Record::live(At, Wanted.Size, Wanted.From);
  Hint = At + Length;
  BytesUsed += Length;
  if (Width > 1) {
    uint8_t *Positions = In.positions(New.Page);
    SharedPage &Counts = In.shared(New.Page);
    Positions[Index] = At % PageSize / MinAlignment;
    Counts.Count = Index + 1;
    ++Counts.LiveCount;
    Owner.Freed.Neighbours.noteAllocation();
  }
  if (Index + 1 == Width)
    turnTo(Owner, (At + Length - 1) / PageSize + 1);
  return New;
}

__attribute__((noinline)) Object ViewBackend::takeAnywhere(
    SubheapBase &Owner, unsigned Tier, const Request &Wanted) {
  // The recycler may have taken the block's memory.
  if (Home && Home->Open & Home->Unmapped)
    closeBlock(Owner);
  size_t At;
  for (;; closeBlock(Owner)) {
    if (!Home && !openBlock(Owner, Tier))
      return {};
    if ((At = findRoom(Wanted)) < BlockSize)
      break;
  }
  const size_t Length = Home->footprint(Wanted.Size);
  const unsigned First = At / PageSize, Last = (At + Length - 1) / PageSize;
  if (Memory.Source)
    SlabList::take({Memory.Source, Memory.Offset + At}, Length);
  if (First != Page)
    turnTo(Owner, First);
  Home->Held |= bitRange(First, Last - First + 1);
  PagesUsed += OnPage ? 0 : Last - First + 1;
  return place(Owner, At, Length, Wanted);
}

Object ViewBackend::take(SubheapBase &Owner, unsigned Tier,
                         const Request &Wanted) {
  // On a page that takes several objects, most fit right after the last one.
  if (OnPage && Wanted.Alignment == MinAlignment) {
    const Backing Next = {Memory.Source, Memory.Offset + Hint};
    const size_t Length = Home->footprint(Wanted.Size);
    if (Next.Source->canExtend(Next.Offset, Length)) {
      SlabList::take(Next, Length);
      return place(Owner, Hint, Length, Wanted);
    }
  }
  return takeAnywhere(Owner, Tier, Wanted);
}

} // namespace backstop::oscar
