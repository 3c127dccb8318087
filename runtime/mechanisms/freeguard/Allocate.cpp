//===- Allocate.cpp - Making objects --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quick path makes no call and needs no frame. Everything else is reached
// by a jump.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/CPU.h"
#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/Large.h"
#include "mechanisms/freeguard/Room.h"
#include "mechanisms/freeguard/Threads.h"
#include "services/heap/Pages.h"

#include <errno.h>

using namespace backstop;
using namespace backstop::freeguard;
using namespace backstop::heap;

static void zero(FreeSlot Slot, size_t Size) {
  // A big table is often used sparsely, so the kernel zeroes a slot that is
  // new. Such slots start at a page.
  size_t Done = 0;
  if (Size >= Granule && !Slot.Known->load().wasUsed() &&
      releasePages(Slot.Address, alignDown(Size, PageSize)))
    Done = alignDown(Size, PageSize);
  __builtin_memset(reinterpret_cast<void *>(Slot.Address + Done), 0,
                   Size - Done);
}

/// \p Chosen is a lane that the quick path has found empty, or null.
static void *allocateSlot(size_t Size, size_t SlotSize, Family From,
                          Lane *Chosen, bool Zeroed) {
  const HeapInUse InUse;
  Heap *Own = InUse.get();
  if (!Own)
    return nullptr;
  const SizeClass *Tried = Own->quickClass(Size);
  SizeClass *Class = Own->classFor(SlotSize);
  if (!Class)
    return nullptr;
  // The size may just have got a class of its own.
  if (Class != Tried)
    Chosen = nullptr;
  FreeSlot Slot;
  if ((Chosen || !Own->take(*Class, Slot, Chosen)) &&
      !Own->refill(*Class, *Chosen, SlotSize, Slot))
    return nullptr;
  if (Parameters->ChecksFreed)
    checkZeroed(Slot.Address);
  else if (Zeroed)
    zero(Slot, Size);
  return Heap::place(*Class, Slot, Size, From);
}

static void *tryToAllocate(size_t Size, size_t Alignment, Family From,
                           Lane *Chosen, bool Zeroed) {
  if (Size < Parameters->LargeSize && Alignment <= Granule)
    return allocateSlot(Size, alignUp(Size + sizeof(Canary), Alignment), From,
                        Chosen, Zeroed);
  if (Heap *Own = ThreadHeap) {
    Own->takeBackRemoteFrees();
    Own->noteGrowth(min(Size, arch::AddressSpaceSize));
  }
  return allocateLarge(Size, Alignment, From);
}

__attribute__((noinline)) static void *
allocateSlowly(size_t Size, Family From, uintptr_t Caller, Lane *Chosen,
               size_t Alignment, bool Zeroed = false) {
  noteCaller(Caller);
  if (!Parameters->IsReady)
    configure();
  do {
    if (void *Object = tryToAllocate(Size, Alignment, From, Chosen, Zeroed))
      return Object;
    Chosen = nullptr;
  } while (makeRoom(Size));
  errno = ENOMEM;
  return nullptr;
}

void *heap::allocate(size_t Size, Family From, uintptr_t Caller) {
  Heap *Own = ThreadHeap;
  SizeClass *Class = Own ? Own->quickClass(Size) : nullptr;
  Lane *Chosen = nullptr;
  FreeSlot Slot;
  if (__builtin_expect(Class && Own->take(*Class, Slot, Chosen), true))
    return Heap::place(*Class, Slot, Size, From);
  return allocateSlowly(Size, From, Caller, Chosen, MinAlignment);
}

void *heap::allocateAligned(size_t Size, size_t Alignment, Family From,
                            uintptr_t Caller) {
  return allocateSlowly(Size, From, Caller, nullptr,
                        max(Alignment, MinAlignment));
}

void *heap::allocateZeroed(size_t Size, uintptr_t Caller) {
  if (Size >= PageSize)
    return allocateSlowly(Size, Family::Malloc, Caller, nullptr, MinAlignment,
                          /*Zeroed=*/true);
  void *Object = allocate(Size, Family::Malloc, Caller);
  return Object ? __builtin_memset(Object, 0, Size) : nullptr;
}
