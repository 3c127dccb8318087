//===- ModuleEntry.cpp - From a module into the mirror --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library can be called before its constructor has run, even while it is
// being relocated. It gets the real mirror whenever the runtime is able to make
// it.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Module.h"

using namespace backstop;

// Init.cpp and Executable.cpp define these as true, if the module links them.
__attribute__((weak)) extern const bool backstop::HasOwnRuntime = false;
__attribute__((weak)) extern const bool backstop::IsExecutable = false;

bool backstop::enterMirror(bool IsRelocated) {
  auto *Enter = ifRelocated(&__backstop_mirror_enter_v1);
  // An executable starts before every constructor, and a static one has no
  // thread-local storage until shortly before that.
  return Enter && Enter(!IsExecutable && (IsRelocated || !HasOwnRuntime));
}
