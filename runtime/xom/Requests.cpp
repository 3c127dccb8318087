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

#include "xom/Module.h"

using namespace backstop;

void xom::startModule(unsigned Needs, Response OnRead, char **Envp) {
  BACKSTOP_ALWAYS_WRITTEN static unsigned Provided;
  BACKSTOP_ALWAYS_WRITTEN static Response Strictest;
  // The response matters to the runtime only for faults by key.
  bool IsStricter = OnRead > Strictest;
  Strictest = max(Strictest, OnRead);
  Needs &= ~Provided;
  Provided |= Needs;
  if (IsStricter || Needs & NeedsKeys)
    Needs |= Provided & (WantsKeys | NeedsKeys);
  if (Needs)
    __backstop_xom_start_module_v1({uintptr_t(__ehdr_start),
                                    uintptr_t(__backstop_xom_start),
                                    uintptr_t(__backstop_xom_bound)},
                                   Needs, Strictest, Envp);
}
