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

static View *openView(SubheapBase &Owner, unsigned Tier) {
  const size_t Size = viewSize();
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
  const bool IsPrivate = Tier == PrivateTier, IsFirst = !Current;
  const unsigned Shift =
      IsPrivate ? __builtin_ctzl(PageSize) : shiftOfTier(Tier);
  const unsigned Width =
      staysInPage(Shift) ? crowdedWidth(Parameters->Width) : 1;
  if (!Owner.Views.prepareBlock(Owner, View::Kind::Bulk, Width))
    return false;
  for (;; ViewList::skipBlock(*Current)) {
    if (Current && Current->Frontier == Current->End) {
      Owner.Views.leave(*Current);
      Current = nullptr;
    }
    if (!Current && !(Current = openView(Owner, Tier)))
      return false;
    Memory = {Current->Memory.Source,
              Current->Memory.Offset + (Current->Frontier - Current->Start)};
    if (IsPrivate || Memory.Source->chunkAt(Memory.Offset).isWorthAliasing())
      break;
  }
  Home = &Owner.Views.addBlock(*Current, Width, Shift);
  Page = OnPage = PagesUsed = 0;
  Hint = 0;
  if (!IsPrivate)
    prefault(*Home, Memory.Source->chunkAt(Memory.Offset), IsFirst);
  return true;
}

void ViewBackend::closeBlock(SubheapBase &Owner) {
  if (Memory.Source)
    SlabList::noteFit(Memory, PagesUsed >= BlockPages * 3 / 8);
  Block &Done = *Home;
  Home = nullptr;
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

Object ViewBackend::take(SubheapBase &Owner, unsigned Tier,
                         const Request &Wanted) {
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

  const Object New = {Home, Home->records(First) + OnPage, First};
  *New.Known = Record::live(At, Wanted.Size, Wanted.From);
  Home->Held |= bitRange(First, Last - First + 1);
  PagesUsed += OnPage ? 0 : Last - First + 1;
  Hint = At + Length;
  if (++OnPage == Home->Width)
    turnTo(Owner, Last + 1);
  return New;
}

} // namespace backstop::oscar
