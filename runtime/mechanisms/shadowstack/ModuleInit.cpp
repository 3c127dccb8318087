//===- ModuleInit.cpp - The constructor of protected modules --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented objects that are fit for a shared library list this function in
// .init_array. It is hidden, so each module has its own.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/Module.h"

extern "C" void __backstop_shadowstack_init_v1(int, char **, char **Envp) {
  // Every object of the module has an entry.
  BACKSTOP_ALWAYS_WRITTEN static bool Done;
  if (Done)
    return;
  Done = true;
  backstop::shadowstack::startModule(Envp);
  backstop::shadowstack::startWindows();
  __backstop_mirror_expect_fibres_v1();
}
