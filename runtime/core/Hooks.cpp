//===- Hooks.cpp - Calls from shared layers to mechanisms -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Settings.h"

using namespace backstop;

AnyFunction *backstop::nextHookFunction(uint8_t Number, unsigned &Index) {
  return settings().Hooks.next(Number, Index);
}

void backstop::addHooks(const HookEntry *Entries, size_t Count) {
  SettingsUpdate State;
  for (size_t I = 0; I < Count; ++I)
    State->Hooks.add(Entries[I].Number, Entries[I].Run);
}

void backstop::removeHooks(IsUnloading *Matches) {
  // A table that goes away with the functions needs no change.
  if (!Matches(uintptr_t(setWritable)) && settings().Hooks.hasAny(Matches))
    SettingsUpdate()->Hooks.remove(Matches);
}
