//===- Pool.cpp - Protection for the objects of a custom allocator --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The program says where in its pool an object lies, so the pages of a view are
// used in any order. Each 2 MiB of the pool keeps its recent views open, and an
// object takes the first in which its pages are still unused.
//
//===----------------------------------------------------------------------===//

#include "backstop/pool.h"
#include "arch/x86_64/CPU.h"
#include "core/Print.h"
#include "mechanisms/oscar/Dedicated.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/History.h"
#include "mechanisms/oscar/Retry.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "services/heap/Entry.h"

using namespace backstop;
using namespace backstop::heap;
using namespace backstop::oscar;

namespace {
/// Lists the open views of one span of a pool.
struct SpanViews {
  /// The newest view comes first.
  View *Open;
  unsigned OpenCount;
  /// This is set when the span's objects have lately died one by one, so that a
  /// view of the whole span would be wasted.
  bool UsesSmallViews;
};
} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): a C interface.
struct backstop_pool {
  Subheap *Owner;
  Slab *Memory;
  size_t Size;

  static size_t lengthFor(size_t Size) {
    return alignUp(sizeof(backstop_pool) +
                       (Size / SpanSize + 1) * sizeof(SpanViews),
                   PageSize);
  }
  SpanViews &viewsAt(size_t Offset) {
    return reinterpret_cast<SpanViews *>(this + 1)[Offset / SpanSize];
  }
};
using Pool = backstop_pool;

/// A page can have this many live objects, and each needs a view of its own.
constexpr unsigned MaxOpenViews = PageSize / MinAlignment;

/// Takes the view that \p Link points to off the list.
static void closeView(Subheap &Owner, SpanViews &In, View **Link) {
  View &Done = **Link;
  *Link = Done.NextOpen;
  --In.OpenCount;
  while (Done.Frontier < Done.End)
    ViewList::skipBlock(Done);
  forEachEntry(Done, [&](uintptr_t, Block *Entry) {
    if (isBlock(Entry))
      Owner.Freed.close(Owner.Views, *Entry, 0);
  });
  Owner.Views.leave(Done);
}

static View *openView(Pool &Own, size_t Offset) {
  SpanViews &In = Own.viewsAt(Offset);
  if (In.OpenCount == MaxOpenViews) {
    View **Last = &In.Open;
    while ((*Last)->NextOpen)
      Last = &(*Last)->NextOpen;
    closeView(*Own.Owner, In, Last);
  }
  if (In.Open && In.Open->End - In.Open->Start == BlockSize)
    In.UsesSmallViews = false;
  const size_t Most = In.UsesSmallViews ? BlockSize : SpanSize;
  const size_t First = alignDown(Offset, Most);
  View *New = Own.Owner->Views.open(View::Kind::Bulk, {Own.Memory, First},
                                    min(Most, Own.Memory->size() - First));
  if (!New)
    return nullptr;
  New->IsInPool = true;
  New->NextOpen = In.Open;
  ++In.OpenCount;
  return In.Open = New;
}

static bool hasOpenPages(const View &Each, size_t Offset, uint64_t Pages) {
  const size_t Distance = Offset - Each.Memory.Offset;
  if (Distance >= Each.End - Each.Start)
    return false;
  const Block *Entry = entryOf(Each.Start + Distance);
  return Each.Start + Distance >= Each.Frontier ||
         (isBlock(Entry) && (Entry->Open & Pages) == Pages);
}

/// Lends an object that lies within one block. \p Offset is aligned.
static Object lendFromView(Pool &Own, size_t Offset, size_t Size) {
  ViewList &Views = Own.Owner->Views;
  const unsigned Page = Offset / PageSize % BlockPages;
  const uint64_t Pages =
      bitRange(Page, (Offset % PageSize + Size - 1) / PageSize + 1);
  View *Chosen = Own.viewsAt(Offset).Open;
  while (Chosen && !hasOpenPages(*Chosen, Offset, Pages))
    Chosen = Chosen->NextOpen;
  if (!Chosen && !(Chosen = openView(Own, Offset)))
    return {};
  const uintptr_t Address = Chosen->Start + (Offset - Chosen->Memory.Offset);
  while (Chosen->Frontier <= Address) {
    if (!Views.prepareBlock(*Own.Owner, View::Kind::Bulk, 1))
      return {};
    Views.addBlock(*Chosen, 1, 0);
  }
  Block &Home = *entryOf(Address);
  *Home.records(Page) = Record::live(Address, Size, Family::Malloc);
  // The child of a signal handler would revoke pages that are in neither mask.
  Home.Held |= Pages;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Home.Open &= ~Pages;
  ++Chosen->LiveCount;
  ++Chosen->TotalCount;
  return {&Home, Home.records(Page), Page};
}

static Object lend(Pool &Own, size_t Offset, size_t Size) {
  Own.Memory->noteLent(Offset, Size);
  if (Offset / BlockSize == (Offset + Size - 1) / BlockSize)
    return lendFromView(Own, Offset, Size);
  const Object New = allocateDedicated(*Own.Owner, {Own.Memory, Offset},
                                       {Size, MinAlignment, Family::Malloc});
  if (New)
    New.Home->Parent->IsInPool = true;
  return New;
}

static void reclaim(Pool &Own, Object Live) {
  View &Parent = *Live.Home->Parent;
  if (Live.isDedicated())
    return freeDedicated(Live);
  SpanViews &In = Own.viewsAt(Parent.Memory.Offset);
  if (!--Parent.LiveCount) {
    for (View **Link = &In.Open; *Link; Link = &(*Link)->NextOpen) {
      if (*Link != &Parent)
        continue;
      In.UsesSmallViews = Parent.TotalCount < 8;
      closeView(*Own.Owner, In, Link);
      break;
    }
  }
  Own.Owner->Freed.add(Own.Owner->Views, Live);
}

/// Returns some live object of \p Parent, if it has one.
static Object findLive(const View &Parent) {
  Object Found;
  forEachEntry(Parent, [&](uintptr_t, Block *Entry) {
    if (isBlock(Entry) && Entry->Held) {
      const unsigned Page = __builtin_ctzl(Entry->Held);
      Found = {Entry, Entry->records(Page), Page};
    }
  });
  return Found;
}

// NOLINTBEGIN(readability-identifier-naming)
Pool *__backstop_pool_create(size_t Size) {
  Subheap &Owner = threadSubheap();
  requireOwnHeap();
  if (Parameters->IsReady && !Parameters->CanAlias)
    fatal("heap-setup",
          "a pool needs aliases of shared memory, which this emulator cannot "
          "make\nHINT: run the program without Valgrind or qemu-user.");
  if (!Size || Size >= arch::AddressSpaceSize / 2) {
    errno = Size ? ENOMEM : EINVAL;
    return nullptr;
  }
  const LockedSubheap Locked(Owner);
  auto *New = reinterpret_cast<Pool *>(mapPages(Pool::lengthFor(Size)));
  if (!New || !Slab::insert(Owner.PoolSlabs, alignUp(Size, BlockSize), nullptr,
                            __builtin_ctzl(PageSize))) {
    if (New)
      unmapPages(uintptr_t(New), Pool::lengthFor(Size));
    errno = ENOMEM;
    return nullptr;
  }
  *New = {&Owner, Owner.PoolSlabs, Size};
  return New;
}

void *__backstop_pool_memory(const Pool *Own) {
  return reinterpret_cast<void *>(Own->Memory->base());
}

void *__backstop_pool_lend(Pool *Own, void *Chunk, size_t Size) {
  requireOwnHeap();
  const size_t Offset = uintptr_t(Chunk) - Own->Memory->base();
  if (Offset >= Own->Size || Size > Own->Size - Offset)
    fatal("bad-pool-chunk", "the %zu bytes at %p do not lie in the pool", Size,
          Chunk);
  // Records know only aligned places, so the object starts a little early.
  const size_t Odd = Offset % MinAlignment;
  const Event Now(BACKSTOP_CALLER);
  const uintptr_t Start = allocateIn(*Own->Owner, [&] {
    const Object New = lend(*Own, Offset - Odd, max<size_t>(Size, 1) + Odd);
    if (New)
      Now.noteAllocation(New.start());
    return New;
  });
  return Start ? reinterpret_cast<void *>(Start + Odd) : nullptr;
}

void *__backstop_pool_reclaim(Pool *Own, void *Pointer) {
  requireOwnHeap();
  const uintptr_t Start = alignDown(uintptr_t(Pointer), MinAlignment);
  const Event Now(BACKSTOP_CALLER);
  {
    const LockedBlock Locked(Start);
    const Object Live =
        Locked.get() ? objectAt(*Locked.get(), Start) : Object();
    if (Live && Live.Known->IsLive &&
        Live.Home->Parent->Memory.Source == Own->Memory) {
      const uintptr_t Chunk = Own->Memory->base() +
                              Live.Home->backing(Live.Page).Offset +
                              uintptr_t(Pointer) % PageSize;
      Now.noteFree(Start, Live.size());
      reclaim(*Own, Live);
      return reinterpret_cast<void *>(Chunk);
    }
  }
  noteCaller(BACKSTOP_CALLER);
  reportBadFree(Start);
}

void __backstop_pool_destroy(Pool *Own) {
  if (!Own)
    return;
  requireOwnHeap();
  const Event Now(BACKSTOP_CALLER);
  Subheap &Owner = *Own->Owner;
  const LockedSubheap Locked(Owner);
  for (size_t At = 0; At < Own->Size; At += SpanSize)
    for (SpanViews &In = Own->viewsAt(At); In.Open;)
      closeView(Owner, In, &In.Open);
  for (View *Each = Owner.Views.first(), *Next; Each; Each = Next) {
    Next = Each->Next;
    // The view is cleared when its last object goes.
    while (Each->Memory.Source == Own->Memory) {
      const Object Live = findLive(*Each);
      Now.noteFree(Live.start(), Live.size());
      reclaim(*Own, Live);
    }
  }
  Slab **Link = &Owner.PoolSlabs;
  while (*Link != Own->Memory)
    Link = &(*Link)->Next;
  *Link = Own->Memory->Next;
  Own->Memory->destroy();
  unmapPages(uintptr_t(Own), Pool::lengthFor(Own->Size));
}
// NOLINTEND(readability-identifier-naming)
