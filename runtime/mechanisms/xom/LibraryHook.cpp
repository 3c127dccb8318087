//===- LibraryHook.cpp - Noticing libraries that are loaded later ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The _init function that glibc's start files give to every library calls
// __gmon_start__ if the executable exports it. Interposing dlopen instead would
// change its caller, whose RUNPATH and namespace it uses. The definition is
// weak, and yields to that of -pg.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/XOMExports.h"

BACKSTOP_EXPORT __attribute__((weak)) void __gmon_start__() {
  __backstop_xom_note_library_v1(__builtin_return_address(0));
  __backstop_xom_protect_others_v1();
}
