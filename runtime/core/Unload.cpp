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

#include "core/Unload.h"
#include "core/Exports.h"
#include "core/Faults.h"
#include "core/Hooks.h"
#include "core/Module.h"
#include "core/Settings.h"
#include "core/Unwind.h"

using namespace backstop;

extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[];

static bool isOwnCode(uintptr_t Address) {
  Module Own;
  return Own.load(uintptr_t(__ehdr_start)) && Own.holdsCode(Address);
}

static bool isInExecutable() {
  return uintptr_t(__ehdr_start) ==
         alignDown(settings().ProgramHeaders, PageSize);
}

static bool isInFunction(uintptr_t Pc, const Exports &Libc, const char *Name) {
  const Elf64_Sym *Symbol = Libc.find(Name);
  return Symbol && Pc - (Libc.bias() + Symbol->st_value) < Symbol->st_size;
}

/// The loader does not say why it runs a destructor, but the stack does.
bool backstop::isBeingUnloaded() {
  if (isInExecutable())
    return false;
  constexpr unsigned MostLoaderFrames = 16;
  StackTrace Trace;
  Trace.unwind(Frame::current(), nullptr, MostLoaderFrames);
  const Exports Libc = Exports::ofLibc();
  // Either may be called within the other, and the nearer one counts.
  for (unsigned I = 0; I < Trace.Size; ++I) {
    if (isInFunction(Trace.Pcs[I], Libc, "exit"))
      return false;
    if (isInFunction(Trace.Pcs[I], Libc, "dlclose"))
      return true;
  }
  return false;
}

bool backstop::ownsSharedState() { return &settings() == &*Memory.State; }

__attribute__((destructor(101))) static void unload() {
  if (isInExecutable() || !settings().Started)
    return;
  removeHooks(isOwnCode);
  releaseSignals(isOwnCode);
}
