//===- Hooks.cpp - Calls from shared layers to mechanisms -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Other threads may read the table while it changes. An entry's function is
// therefore written before its number.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Print.h"
#include "core/Settings.h"

using namespace backstop;

AnyFunction *backstop::nextHookFunction(uint8_t Number, unsigned &Index) {
  const HookTable &Table = settings().Hooks;
  while (Index < __atomic_load_n(&Table.End, __ATOMIC_ACQUIRE))
    if (__atomic_load_n(&Table.Numbers[Index++], __ATOMIC_ACQUIRE) == Number)
      return Table.Functions[Index - 1];
  return nullptr;
}

/// Returns false if the table is full.
static bool add(HookTable &Table, HookEntry New) {
  unsigned Free = Table.End;
  for (unsigned I = Table.End; I-- > 0;) {
    if (Table.Numbers[I] == New.Number && Table.Functions[I] == New.Run)
      return true;
    if (!Table.Numbers[I])
      Free = I;
  }
  if (Free == HookTable::Capacity)
    return false;
  Table.Functions[Free] = New.Run;
  __atomic_store_n(&Table.Numbers[Free], New.Number, __ATOMIC_RELEASE);
  __atomic_store_n(&Table.End, max(Table.End, Free + 1), __ATOMIC_RELEASE);
  return true;
}

void backstop::addHooks(const HookEntry *Entries, size_t Count) {
  bool Fits = true;
  {
    SettingsUpdate State;
    for (size_t I = 0; I < Count; ++I)
      Fits &= add(State->Hooks, Entries[I]);
  }
  if (!Fits)
    fatal("too-many-runtimes",
          "too many libraries have a copy of the runtime\nHINT: link them "
          "without -static-libsan");
}

void backstop::removeHooks(IsUnloading *Matches) {
  const HookTable &Table = settings().Hooks;
  // A table that goes away with the functions needs no change.
  if (Matches(uintptr_t(nextHookFunction)))
    return;
  for (unsigned I = 0; I < Table.End; ++I)
    if (Table.Numbers[I] && Matches(uintptr_t(Table.Functions[I])))
      __atomic_store_n(&SettingsUpdate()->Hooks.Numbers[I], 0,
                       __ATOMIC_RELEASE);
}
