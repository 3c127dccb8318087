//===- ModuleInitExecutable.cpp - The constructor of unchecked code -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Objects without thread checks list this function in .init_array. A linker
// accepts some of them in a shared library, where older threads would run them
// without a shadow, so the runtime is told where they ended up.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/Module.h"

extern "C" void __backstop_shadowstack_init_executable_v1(int, char **,
                                                          char **Envp) {
  // Every object of the module has an entry.
  BACKSTOP_ALWAYS_WRITTEN static bool Done;
  if (Done)
    return;
  Done = true;
  backstop::shadowstack::startModule(Envp);
  __backstop_mirror_note_unchecked_v1(
      reinterpret_cast<void *>(__backstop_shadowstack_init_executable_v1));
}
