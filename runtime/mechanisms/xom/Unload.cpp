//===- Unload.cpp - The end of a library's own runtime --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is linked with -static-libsan may be unloaded. It must leave
// no handler behind.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "core/Settings.h"
#include "mechanisms/xom/Keys.h"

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

__attribute__((destructor(101))) static void removeHandlers() {
  if (xom::hasKeyedModules() && !isInExecutable())
    releaseSignals();
}
