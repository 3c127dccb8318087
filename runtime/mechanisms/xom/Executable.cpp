//===- Executable.cpp - Start-up of an executable -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills the holes around the code before any constructor can map memory there.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Module.h"

using namespace backstop;

// InitChecks.cpp overrides this.
__attribute__((weak)) extern const bool xom::HasChecks = false;

void xom::fillHoles(char **Envp) {
  if (HasChecks)
    startModule(NeedsChecks, Response::Recover, Envp);
}

static void preinit(int, char **, char **Envp) { xom::fillHoles(Envp); }

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;
