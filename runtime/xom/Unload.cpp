//===- Unload.cpp - The end of a library's own runtime --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is linked with -static-libsan may be unloaded. It must leave
// no handler behind, and must not use up the keys if it is opened again and
// again.
//
//===----------------------------------------------------------------------===//

#include "common/Faults.h"
#include "common/Settings.h"
#include "common/Syscall.h"
#include "xom/Keys.h"

using namespace backstop;

static bool isInExecutable() {
  const auto Program =
      xom::Image::at(alignDown(settings().ProgramHeaders, PageSize));
  for (const Elf64_Phdr &Segment : Program)
    if (xom::isCode(Segment) &&
        Program.memoryOf(Segment).contains(uintptr_t(isInExecutable)))
      return true;
  return false;
}

__attribute__((destructor(101))) static void releaseKey() {
  if (!xom::codeKey() || isInExecutable())
    return;
  releaseSignals();
  // Otherwise other modules still carry the key.
  if (!options().XomAllModules)
    sys(SYS_pkey_free, xom::codeKey());
}
