//===- HookTable.cpp - Numbered functions in sealed memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Other threads may read a table while it changes. An entry's function is
// therefore written before its number, and no page is ever taken away.
//
//===----------------------------------------------------------------------===//

#include "core/HookTable.h"
#include "core/Print.h"
#include "core/Sealed.h"
#include "os/Memory.h"

using namespace backstop;

static_assert(sizeof(HookTable) <= PageSize);

AnyFunction *HookTable::next(uint8_t Number, unsigned &Index) const {
  unsigned First = 0;
  for (const HookTable *Part = this; Part;
       Part = __atomic_load_n(&Part->More, __ATOMIC_ACQUIRE), First += Capacity)
    for (unsigned I = max(Index, First) - First;
         I < __atomic_load_n(&Part->End, __ATOMIC_ACQUIRE); ++I)
      if (__atomic_load_n(&Part->Numbers[I], __ATOMIC_ACQUIRE) == Number) {
        Index = First + I + 1;
        return Part->Functions[I];
      }
  return nullptr;
}

bool HookTable::hasAny(IsUnloading *Matches) const {
  for (const HookTable *Part = this; Part; Part = Part->More)
    for (unsigned I = 0; I < Part->End; ++I)
      if (Part->Numbers[I] && Matches(uintptr_t(Part->Functions[I])))
        return true;
  return false;
}

template <typename Function>
void HookTable::change(HookTable &Part, Function Change) {
  if (&Part != this)
    setWritable(&Part, PageSize, true);
  Change();
  if (&Part != this)
    setWritable(&Part, PageSize, false);
}

static HookTable *mapTable() {
  const long Page = os::map(0, PageSize, PROT_READ);
  if (failed(Page))
    fatal("cannot-seal",
          "a page for the runtime's settings cannot be mapped: %s\n"
          "HINT: raise ulimit -v or vm.max_map_count",
          describeError(Page));
  return reinterpret_cast<HookTable *>(Page);
}

void HookTable::add(uint8_t Number, AnyFunction *Function) {
  for (unsigned Index = 0; AnyFunction *Present = next(Number, Index);)
    if (Present == Function)
      return;
  for (HookTable *Part = this;; Part = Part->More) {
    for (unsigned I = 0; I < Capacity; ++I)
      if (!Part->Numbers[I])
        return change(*Part, [&] {
          Part->Functions[I] = Function;
          __atomic_store_n(&Part->Numbers[I], Number, __ATOMIC_RELEASE);
          __atomic_store_n(&Part->End, max(Part->End, I + 1), __ATOMIC_RELEASE);
        });
    if (!Part->More)
      change(*Part, [&] {
        __atomic_store_n(&Part->More, mapTable(), __ATOMIC_RELEASE);
      });
  }
}

void HookTable::remove(IsUnloading *Matches) {
  for (HookTable *Part = this; Part; Part = Part->More)
    for (unsigned I = 0; I < Part->End; ++I)
      if (Part->Numbers[I] && Matches(uintptr_t(Part->Functions[I])))
        change(*Part, [&] {
          __atomic_store_n(&Part->Numbers[I], 0, __ATOMIC_RELEASE);
        });
}
