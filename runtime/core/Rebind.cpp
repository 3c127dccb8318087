//===- Rebind.cpp - Replacing a library's functions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Rebind.h"

using namespace backstop;

/// Changes the references that the loader has already bound.
static long rebindIn(const Exports &Module, const StandIn *StandIns,
                     size_t Count) {
  long Error = 0;
  Module.forEachReference([&](const char *Name, uintptr_t Place) {
    if (Place % sizeof(uintptr_t))
      return;
    uintptr_t &Word = *reinterpret_cast<uintptr_t *>(Place);
    for (const StandIn *Each = StandIns; Each < StandIns + Count; ++Each)
      if (!Error && Word && Word == Each->Original &&
          stringsEqual(Name, Each->Name))
        Error = Module.overwrite(Word, Each->Address);
  });
  return Error;
}

long backstop::rebind(const Exports &Library, StandIn *StandIns, size_t Count) {
  Exports::Redirection Changes[MaxStandIns];
  size_t ChangeCount = 0;
  for (StandIn *Each = StandIns; Each < StandIns + Count; ++Each)
    if (Elf64_Sym *Symbol = Library.find(Each->Name)) {
      Each->Original = Library.bias() + Symbol->st_value;
      Changes[ChangeCount++] = {Symbol, Each->Address};
    }
  long Error = Library.redirect(Changes, ChangeCount);
  if (!Error)
    Exports::firstWhere([&](const Exports &Module) {
      return (Error = rebindIn(Module, StandIns, Count)) != 0;
    });
  return Error;
}
