//===- Requests.cpp - Merging the requests of a module's objects ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every object has a constructor. The runtime hears only of those that ask for
// more than the ones before them.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;

// layout-gnu.ld needs a read-only input for the word that it defines.
asm(".pushsection .rodata.backstop.xom, \"a\"\n.popsection");

void xom::startModule(unsigned Needs, Response OnRead, char **Envp) {
  BACKSTOP_ALWAYS_WRITTEN static unsigned Provided;
  BACKSTOP_ALWAYS_WRITTEN static Response Strictest;
  // The response matters to the runtime only for faults by key.
  bool IsStricter = OnRead > Strictest;
  Strictest = max(Strictest, OnRead);
  Needs &= ~Provided;
  Provided |= Needs;
  constexpr unsigned AboutKeys = WantsKeys | NeedsKeys | LacksUnwindInfo;
  if (IsStricter || Needs & AboutKeys)
    Needs |= Provided & AboutKeys;
  if (Needs & ~LacksUnwindInfo)
    __backstop_xom_start_module_v1({uintptr_t(__ehdr_start),
                                    uintptr_t(__backstop_xom_start),
                                    uintptr_t(__backstop_xom_bound)},
                                   Needs, Strictest, Envp);
}

/// The constructor of an object in which some function has no unwind table.
extern "C" void __backstop_xom_init_no_unwind_info_v1(int, char **,
                                                      char **Envp) {
  xom::startModule(xom::LacksUnwindInfo, Response::Recover, Envp);
}
