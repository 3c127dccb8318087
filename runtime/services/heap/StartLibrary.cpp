//===- StartLibrary.cpp - Start-up in the shared library ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library is marked to start first, so this runs even before libc's
// constructor. No link error can tell of a rival allocator here, so a warning
// does.
//
//===----------------------------------------------------------------------===//

#include "core/Print.h"
#include "core/Sealed.h"
#include "services/heap/Start.h"

using namespace backstop;
using namespace backstop::heap;

static void construct(int, char **, char **Envp) {
  deferSeals();
  startLayer(Envp);
  applySeals();
  if (const char *Rival = findRivalMalloc())
    warn("the malloc of %s comes before Backstop's, so the heap may be "
         "unprotected",
         Rival);
}

__attribute__((section(".init_array"), used)) static auto *Init = construct;
