//===- Rebind.cpp - Replacing a library's functions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Rebind.h"
#include "core/KnownThreads.h"
#include "core/Module.h"
#include "os/glibc/Process.h"

using namespace backstop;

/// Changes the references that the loader has already bound.
static long rebindIn(const Exports &Module, const StandIn *StandIns,
                     size_t Count, bool MayBeLoading) {
  long Error = 0;
  Module.forEachReference([&](const char *Name, uintptr_t Place) {
    if (Place % sizeof(uintptr_t))
      return;
    uintptr_t &Word = *reinterpret_cast<uintptr_t *>(Place);
    for (const StandIn *Each = StandIns; Each < StandIns + Count; ++Each)
      if (!Error && Word && Word == Each->Original &&
          stringsEqual(Name, Each->Name) &&
          !(MayBeLoading && Module.isBeingRelocated(Word)))
        Error = Module.overwrite(Word, Each->Address);
  });
  return Error;
}

/// Changes the symbols by which the loader binds later references. A version
/// that has code of its own is left alone.
static long redirectSymbols(const Exports &Library, StandIn *StandIns,
                            size_t Count) {
  // A few functions have two versions.
  constexpr size_t MaxChanges = MaxStandIns + 4;
  Exports::Redirection Changes[MaxChanges];
  size_t ChangeCount = 0;
  for (StandIn *Each = StandIns; Each < StandIns + Count; ++Each) {
    Each->Original = Library.addressOf(Each->Name);
    for (Elf64_Sym *Symbol = nullptr;
         ChangeCount < MaxChanges &&
         (Symbol = Library.findNext(Each->Name, Symbol));)
      if (Library.bias() + Symbol->st_value == Each->Original)
        Changes[ChangeCount++] = {Symbol, Each->Address};
  }
  return Library.redirect(Changes, ChangeCount);
}

static long rebindAll(const Exports &Library, StandIn *StandIns, size_t Count,
                      ModuleWalk Walk, bool MayBeLoading) {
  long Error = redirectSymbols(Library, StandIns, Count);
  if (!Error)
    Exports::firstWhere(
        [&](const Exports &Module) {
          return (Error = rebindIn(Module, StandIns, Count, MayBeLoading)) != 0;
        },
        Walk);
  return Error;
}

long backstop::rebind(const Exports &Library, StandIn *StandIns, size_t Count) {
  return rebindAll(Library, StandIns, Count, dl_iterate_phdr,
                   /*MayBeLoading=*/false);
}

long backstop::rebindAtAnyTime(const Exports &Library, StandIn *StandIns,
                               size_t Count, ModuleWalk Walk) {
  return rebindAll(Library, StandIns, Count, Walk, /*MayBeLoading=*/true);
}

ModuleWalk backstop::chooseModuleWalk() {
  return !libc::isSingleThreaded() && isOnlyThread() &&
                 Module().findCode(uintptr_t(chooseModuleWalk))
             ? Module::iterate
             : dl_iterate_phdr;
}
