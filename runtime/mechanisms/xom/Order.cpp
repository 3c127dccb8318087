//===- Order.cpp - A dynamic executable's first step ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Has the runtime put libraries above the code, if need be by a restart. This
// is the archive's first member, so that nothing has run that would run twice.
//
//===----------------------------------------------------------------------===//

#include "services/checks/Order.h"
#include "mechanisms/xom/Module.h"

using namespace backstop;

static void preinit(int, char **Argv, char **Envp) {
  if (xom::HasChecks)
    restoreOrder(uintptr_t(__backstop_xom_start), Argv, Envp);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;
