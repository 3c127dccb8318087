//===- Interface.cpp - Oscar as an allocator of the shared layer ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/CoreDump.h"
#include "mechanisms/oscar/Faults.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/ForkHandlers.h"
#include "mechanisms/oscar/History.h"
#include "mechanisms/oscar/Retry.h"
#include "mechanisms/oscar/Setup.h"
#include "mechanisms/oscar/StandIns.h"
#include "mechanisms/oscar/SubheapTable.h"

using namespace backstop;
using namespace backstop::heap;
using namespace backstop::oscar;

static void *toPointer(uintptr_t Address) {
  return reinterpret_cast<void *>(Address);
}

/// Returns the live object that starts at \p Address, unless it is a pool's.
static Object liveObjectAt(const LockedBlock &Locked, uintptr_t Address) {
  Block *Home = Locked.get();
  if (!Home || Home->Parent->IsInPool)
    return {};
  const Object Found = objectAt(*Home, Address);
  return Found && Found.Known->IsLive ? Found : Object();
}

/// Allocates an object, and sets \p IsZero if its memory is new from the
/// kernel.
static void *create(const Request &Wanted, uintptr_t Caller, bool &IsZero) {
  Subheap &Own = threadSubheap();
  requireOwnHeap();
  const Event Now(Caller);
  return toPointer(allocateIn(Own, [&] {
    const Object New = Own.allocate(Wanted, Caller);
    if (New) {
      IsZero = !New.isAliased() && !New.Home->Parent->IsRecycled;
      Now.noteAllocation(New.start());
    }
    return New;
  }));
}

void *heap::allocateAligned(size_t Size, size_t Alignment, Family From,
                            uintptr_t Caller) {
  bool IsZero;
  return create({Size, max(Alignment, MinAlignment), From}, Caller, IsZero);
}

void *heap::allocate(size_t Size, Family From, uintptr_t Caller) {
  return allocateAligned(Size, MinAlignment, From, Caller);
}

void *heap::allocateZeroed(size_t Size, uintptr_t Caller) {
  bool IsZero;
  void *New = create({Size, MinAlignment, Family::Malloc}, Caller, IsZero);
  return New && !IsZero ? __builtin_memset(New, 0, Size) : New;
}

static bool isExactRelease(Object Live, Family From, size_t Size) {
  return Family(Live.Known->From) == From &&
         (Size == UnknownSize || Size == Live.size());
}

void heap::deallocate(void *Pointer, Family From, size_t Size,
                      uintptr_t Caller) {
  if (!Pointer)
    return;
  requireOwnHeap();
  const uintptr_t Address = uintptr_t(Pointer);
  const Event Now(Caller);
  for (bool IsChecked = false;; IsChecked = true) {
    ObjectInfo Known;
    {
      const LockedBlock Locked(Address);
      const Object Live = liveObjectAt(Locked, Address);
      if (!Live)
        break;
      if (IsChecked || isExactRelease(Live, From, Size)) {
        Now.noteFree(Address, Live.size());
        return Subheap::of(Live).free(Live);
      }
      Known = Live.describe();
    }
    noteCaller(Caller);
    checkRelease(Known, From, Size);
  }
  noteCaller(Caller);
  reportBadFree(Address);
}

void *heap::reallocate(void *Pointer, size_t Size, uintptr_t Caller) {
  requireOwnHeap();
  const uintptr_t Address = uintptr_t(Pointer);
  const Event Now(Caller);
  ObjectInfo Old;
  {
    const LockedBlock Locked(Address);
    if (const Object Live = liveObjectAt(Locked, Address)) {
      Old = Live.describe();
      if (const Object New = Old.From == Family::Malloc
                                 ? Subheap::of(Live).resize(Live, Size)
                                 : Object()) {
        if (New.start() != Address) {
          Now.noteFree(Address, Old.Size);
          Now.noteAllocation(New.start());
        }
        return toPointer(New.start());
      }
    }
  }
  noteCaller(Caller);
  if (!Old.Start)
    reportBadFree(Address);
  checkRelease(Old, Family::Malloc, UnknownSize);
  void *New = allocate(Size, Family::Malloc, Caller);
  if (New) {
    __builtin_memcpy(New, Pointer, min(Size, Old.Size));
    deallocate(Pointer, Old.From, UnknownSize, Caller);
  }
  return New;
}

size_t heap::sizeOf(const void *Pointer, uintptr_t Caller) {
  requireOwnHeap();
  {
    const LockedBlock Locked{uintptr_t(Pointer)};
    if (const Object Live = liveObjectAt(Locked, uintptr_t(Pointer)))
      return Live.size();
  }
  noteCaller(Caller);
  reportInvalidQuery(uintptr_t(Pointer));
}

bool heap::trim() {
  requireOwnHeap();
  bool Released = false;
  for (Subheap &Each : allSubheaps()) {
    const LockedSubheap Locked(Each);
    Released |= Each.trim();
  }
  return Released;
}

void heap::fitInto(size_t) {
  readAddressLimit();
  unmapUnused();
}

Usage heap::usage() {
  Usage Total = {};
  for (Subheap &Each : allSubheaps()) {
    const LockedSubheap Locked(Each);
    Each.addUsage(Total);
  }
  return Total;
}

void heap::start() {
  configure();
  watchFaults();
  watchForks();
  startStandIns();
  watchCoreDumps();
  startHistory();
}

bool heap::mayStopThreads() { return true; }
