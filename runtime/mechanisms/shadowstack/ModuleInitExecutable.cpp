//===- ModuleInitExecutable.cpp - Start code without checks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Objects without window checks list this function in .init_array. A linker
// accepts some of them in a shared library, where older threads would run them
// without a shadow, so the runtime is told where they ended up.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/Module.h"

using namespace backstop;

static void noteUnchecked() {
  __backstop_mirror_note_unchecked_v1(reinterpret_cast<void *>(noteUnchecked));
}

extern "C" {
/// This runs while the module is relocated, and so before its constructors.
__attribute__((used)) static auto resolveNoteUnchecked() -> void (*)() {
  shadowstack::prepareForUncheckedCode();
  return noteUnchecked;
}

__attribute__((ifunc("resolveNoteUnchecked"))) void
__backstop_shadowstack_note_unchecked();

void __backstop_shadowstack_init_executable_v1(int, char **, char **Envp) {
  // Every object of the module has an entry.
  BACKSTOP_ALWAYS_WRITTEN static bool Done;
  if (Done)
    return;
  Done = true;
  shadowstack::startModule(Envp);
  __backstop_shadowstack_note_unchecked();
}
}
