//===- Heap.cpp - One thread's subheap ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Creates a heap and its size classes. The other members of Heap are in
// Release.cpp, Remote.cpp, Refill.cpp, Held.cpp and Maintenance.cpp.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Heap.h"

using namespace backstop::heap;

namespace backstop::freeguard {

Heap *Heap::create() {
  auto *New = static_cast<Heap *>(cutMetadata(sizeof(Heap)));
  if (!New)
    return nullptr;
  New->LaneMask = Parameters->Lanes - 1;
  New->BumpThreshold = Parameters->BumpThreshold;
  New->Allowance = min(FirstAllowance, Parameters->MaxAllowance);
  return New;
}

SizeClass *Heap::addClass(unsigned Index) {
  SizeClass *New;
  {
    ScopedLock Held(ArenaMutex);
    New = static_cast<SizeClass *>(
        cutMetadata(sizeof(SizeClass) + Parameters->Lanes * sizeof(Lane)));
  }
  if (!New)
    return nullptr;
  New->Index = Index;
  New->SlotSize = slotSizeOf(Index);
  New->Shift = __builtin_ctz(New->SlotSize);
  New->Key = drawCanaryKey(New->SlotSize);
  // One entry stays spare, because enlist() adds first and looks afterwards.
  constexpr size_t ListBytes = 8 << 10;
  New->Capacity = min<size_t>(ListBytes / New->SlotSize, Lane::MaxLength - 1);
  serve(Index, *New);
  return Classes[Index] = New;
}

/// Sends the quick path for the sizes of class \p Index to \p Class.
void Heap::serve(unsigned Index, SizeClass &Class) {
  if (Parameters->ChecksFreed || Index == EmptyClass ||
      sizeOfClass(Index) > MaxQuickSize + sizeof(Canary))
    return;
  for (size_t Size = sizeOfClass(Index);
       Size && (classOf(Size) == Index || usualClass(classOf(Size)) == Index);
       Size -= 16)
    QuickClasses[Size / 16 - 1] = &Class;
}

SizeClass *Heap::emptyClass() {
  const OwnerAccess Access(Lock);
  return Classes[EmptyClass] ? Classes[EmptyClass] : addClass(EmptyClass);
}

/// Each class costs a few idle slots. So sizes share the next power of two,
/// until the rounding has cost more than that.
SizeClass *Heap::findOrAddClass(unsigned Index) {
  const OwnerAccess Access(Lock);
  const unsigned Rounded = coarseClass(Index);
  SizeClass *Coarse = Classes[Rounded] ? Classes[Rounded] : addClass(Rounded);
  if (!Coarse || Rounded == Index)
    return Coarse;
  if (Wasted[Index] > PageSize + (LaneMask + 3) * sizeOfClass(Index))
    return addClass(Index);
  serve(Index, *Coarse);
  return Coarse;
}

/// Returns the fine class \p Index, once rounding up to \p Usual has cost more
/// addresses than a class leaves unused.
SizeClass *Heap::refine(unsigned Index, SizeClass &Usual) {
  if (Classes[Index])
    return Classes[Index];
  if (Wasted[Index] <= Granule + 16 * sizeOfClass(Index))
    return &Usual;
  const OwnerAccess Access(Lock);
  SizeClass *Fine = addClass(Index);
  return Fine ? Fine : &Usual;
}

void Heap::addUsage(Usage &Total) const {
  const size_t InUse = __atomic_load_n(&Busy, __ATOMIC_RELAXED);
  Total.InUse += InUse;
  Total.Held += max(InUse, __atomic_load_n(&Resident, __ATOMIC_RELAXED));
}

} // namespace backstop::freeguard
