//===- Unload.cpp - Unloading a copy of the runtime -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is linked with -static-libsan may be unloaded. It must leave
// no hook and no signal handler behind. Nothing refers to this file, so only a
// link of the whole archive includes it.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "core/Hooks.h"
#include "core/Module.h"
#include "core/Settings.h"

using namespace backstop;

extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[];

static bool isOwnCode(uintptr_t Address) {
  Module Own;
  return Own.load(uintptr_t(__ehdr_start)) && Own.holdsCode(Address);
}

__attribute__((destructor(101))) static void unload() {
  const bool IsExecutable =
      uintptr_t(__ehdr_start) == alignDown(settings().ProgramHeaders, PageSize);
  if (IsExecutable || !settings().Started)
    return;
  removeHooks(isOwnCode);
  releaseSignals(isOwnCode);
}
