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
#include "mechanisms/freeguard/Pacing.h"
#include "mechanisms/freeguard/Room.h"
#include "mechanisms/freeguard/Threads.h"
#include "mechanisms/freeguard/Zeroing.h"

#include <errno.h>

using namespace backstop;
using namespace backstop::freeguard;
using namespace backstop::heap;

/// \p Chosen is a lane that the quick path has found empty, or null.
static void *allocateSlot(size_t Size, size_t Alignment, Family From,
                          Lane *Chosen) {
  const size_t SlotSize = alignUp(Size + sizeof(Canary), Alignment);
  const HeapInUse InUse;
  Heap *Own = InUse.get();
  if (!Own)
    return nullptr;
  const SizeClass *Tried = Own->quickClass(Size);
  const bool IsEmpty = !Size && Alignment <= EmptySlotSize;
  SizeClass *Class = IsEmpty ? Own->emptyClass() : Own->classFor(SlotSize);
  if (!Class)
    return nullptr;
  // The size may just have got a class of its own.
  if (Class != Tried)
    Chosen = nullptr;
  FreeSlot Slot;
  if (Chosen || !Own->take(*Class, Slot, Chosen)) {
    if (Parameters->Sweeps && isSweepOrReleaseDue() && Own->wouldGrow(*Class))
      sweepIfDue();
    if (!Own->refill(*Class, *Chosen, SlotSize, Slot))
      return nullptr;
  }
  if (IsEmpty) {
    Slot.Known->store(Record::live(0, From));
    return reinterpret_cast<void *>(Slot.Address);
  }
  if (Parameters->ChecksFreed)
    checkZeroed(Slot.Address);
  return Heap::place(*Class, Slot, Size, From);
}

static bool isLarge(size_t Size, size_t Alignment) {
  if (!Parameters->IsReady || Size > MaxSlotSize - sizeof(Canary) ||
      Alignment > Granule)
    return true;
  // An object of no bytes that is large starts at its guard.
  return (Size ? Size >= Parameters->LargeSize : Alignment > EmptySlotSize) &&
         canGuardLargeObject(countLargeObjects());
}

static void *tryToAllocate(size_t Size, size_t Alignment, Family From,
                           Lane *Chosen, bool Zeroed) {
  if (!isLarge(Size, Alignment)) {
    void *Object = allocateSlot(Size, Alignment, From, Chosen);
    if (Object && Zeroed && !Parameters->Destroys)
      wipe(uintptr_t(Object), Size);
    return Object;
  }
  if (Parameters->Sweeps)
    sweepIfDue();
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
  unsigned Attempt = 0;
  do {
    if (void *Object = tryToAllocate(Size, Alignment, From, Chosen, Zeroed))
      return Object;
    Chosen = nullptr;
  } while (makeRoom(Size, Attempt++));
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
  // A stale write may have changed the zeros, and this costs little.
  void *Object = allocate(Size, Family::Malloc, Caller);
  return Object ? __builtin_memset(Object, 0, Size) : nullptr;
}
