//===- Quarantine.cpp - From free to reuse --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Quarantine.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SlabList.h"

namespace backstop::oscar {

static void giveMemoryBack(Block &Home, uint64_t Pages) {
  Home.Pending &= ~Pages;
  const Backing First = Home.backing(0);
  if (!First.Source || Home.Parent->IsInPool)
    return;
  for (; Pages; Pages &= Pages - 1) {
    const unsigned Page = __builtin_ctzl(Pages);
    const Record *Each = Home.records(Page);
    for (unsigned I = 0; I < Home.Width && Each->wasUsed(); ++I, ++Each)
      SlabList::give(
          {First.Source, First.Offset + Page * PageSize + Each->offset()},
          Home.footprint(Each->Size));
  }
}

/// Returns the next block in the direction of \p Step if it is dead, and only
/// waits to be unmapped at no cost.
static Block *deferredNeighbor(const Block &Home, intptr_t Step) {
  const View &Parent = *Home.Parent;
  for (uintptr_t At = Home.Start + Step;
       At >= Parent.Start && At < Parent.Frontier; At += Step)
    if (Block *Entry = entryOf(At); Entry != tombstone())
      return isBlock(Entry) && Entry->isDead() && !Entry->IsQueued ? Entry
                                                                   : nullptr;
  return nullptr;
}

static bool remove(ViewList &Views, Block &Dead) {
  if (!revokeBlock(Dead))
    return false;
  giveMemoryBack(Dead, Dead.Pending);
  Views.removeBlock(Dead);
  return true;
}

static void removeRow(ViewList &Views, Block *Dead, intptr_t Step) {
  while (Dead) {
    Block *Next = deferredNeighbor(*Dead, Step);
    Dead = remove(Views, *Dead) ? Next : nullptr;
  }
}

static void revoke(ViewList &Views, Block &Home) {
  if (!Home.isDead()) {
    if (Home.Pending)
      giveMemoryBack(Home, revokePending(Home));
    return;
  }
  constexpr intptr_t Up = BlockSize, Down = -Up;
  Block *Above = deferredNeighbor(Home, Up);
  Block *Below = deferredNeighbor(Home, Down);
  if (!remove(Views, Home))
    return;
  removeRow(Views, Above, Up);
  removeRow(Views, Below, Down);
}

void Quarantine::revokeOrQueue(ViewList &Views, Block &Home) {
  // Blocks that never had an object would pile up, as they fill no batch.
  if (Parameters->Batch <= 1 || Home.Parent->IsInPool ||
      !(Home.Pending || Home.IsQueued))
    return revoke(Views, Home);
  if (!Home.IsQueued) {
    Home.IsQueued = true;
    Home.Next = Queue;
    Queue = &Home;
  }
  constexpr size_t BytesPerPage = 1024;
  if (PageCount >= Parameters->Batch ||
      ByteCount >= Parameters->Batch * BytesPerPage)
    flush(Views);
}

void Quarantine::flush(ViewList &Views) {
  while (Block *Home = Queue) {
    Queue = Home->Next;
    Home->IsQueued = false;
    Recycled.offer(Views, *Home);
    revoke(Views, *Home);
  }
  PageCount = ByteCount = 0;
}

void Quarantine::countEmptied(const SharedPage &Page) {
  Neighbours.noteEmptied(Page.Count);
  // A wide page counts as several, so that width does not lengthen a batch.
  PageCount += (Page.Count - 1U) / Parameters->Width + 1;
}

void Quarantine::add(ViewList &Views, const Object &Freed) {
  Block &Home = *Freed.Home;
  ByteCount += Freed.Known->Size;
  Freed.Known->IsLive = false;
  if (Home.Width > 1) {
    SharedPage &Page = Home.shared(Freed.Page);
    Neighbours.noteFree();
    if (--Page.LiveCount || Home.Open >> Freed.Page & 1)
      return;
    countEmptied(Page);
  } else {
    ++PageCount;
  }
  const uint64_t Pages = Home.pagesOf(Freed.Page, *Freed.Known);
  Home.Held &= ~Pages;
  Home.Pending |= Pages;
  revokeOrQueue(Views, Home);
}

void Quarantine::close(ViewList &Views, Block &Home, uint64_t StillOpen) {
  // Only a page that takes several objects can be both open and held.
  uint64_t Emptied = Home.Width > 1 ? Home.Open & ~StillOpen & Home.Held : 0;
  for (uint64_t Rest = Emptied; Rest; Rest &= Rest - 1) {
    const SharedPage &Page = Home.shared(__builtin_ctzl(Rest));
    if (Page.LiveCount)
      Emptied &= ~(Rest & -Rest);
    else
      countEmptied(Page);
  }
  Home.Open = StillOpen;
  Home.Held &= ~Emptied;
  Home.Pending |= Emptied;
  if (Emptied || Home.isDead())
    revokeOrQueue(Views, Home);
}

} // namespace backstop::oscar
