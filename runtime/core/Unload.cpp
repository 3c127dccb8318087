//===- Unload.cpp - Unloading a copy of the runtime -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is linked with -static-libsan may be unloaded. It must leave
// no hook and no signal handler behind.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "core/Hooks.h"
#include "core/Interrupt.h"
#include "core/Settings.h"
#include "core/Unwind.h"

#include <dlfcn.h>
#include <elf.h>

using namespace backstop;

extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[];

/// This is asked about every hook in the process, so it makes no system call.
static bool isOwnCode(uintptr_t Address) {
  const auto *File = reinterpret_cast<const Elf64_Ehdr *>(__ehdr_start);
  const auto *Segments =
      reinterpret_cast<const Elf64_Phdr *>(__ehdr_start + File->e_phoff);
  uintptr_t Bias = 0;
  for (unsigned I = 0; I < File->e_phnum; ++I) {
    if (Segments[I].p_type != PT_LOAD)
      continue;
    // The first segment starts with the header.
    if (!Bias)
      Bias = uintptr_t(File) - alignDown(Segments[I].p_vaddr, PageSize);
    if (Address - Bias - Segments[I].p_vaddr < Segments[I].p_memsz)
      return true;
  }
  return false;
}

/// The loader does not say why it runs a destructor, but the stack does.
static bool isBeingUnloaded() {
  constexpr unsigned MostLoaderFrames = 16;
  StackTrace Trace;
  Trace.unwind(Frame::current(), nullptr, MostLoaderFrames);
  // Either may be called within the other, and the nearer one counts.
  for (unsigned I = 0; I < Trace.Size; ++I) {
    Dl_info Found;
    if (!dladdr(reinterpret_cast<void *>(Trace.Pcs[I]), &Found) ||
        !Found.dli_sname)
      continue;
    if (stringsEqual(Found.dli_sname, "exit"))
      return false;
    if (stringsEqual(Found.dli_sname, "dlclose"))
      return true;
  }
  return false;
}

__attribute__((destructor(101))) static void unload() {
  if (!settings().Started)
    return;
  for (auto *Run : hook::Unloading)
    if (isOwnCode(uintptr_t(Run)) && isBeingUnloaded())
      Run(/*OwnsSharedState=*/&settings() == &*Memory.State);
  releaseInterrupts();
  removeHooks(isOwnCode);
  Forwarder Unneeded = detachFaultHandler();
  releaseSignals(isOwnCode);
  // At exit, another thread may be passing through it.
  if (Unneeded && isBeingUnloaded())
    Unneeded.destroy();
}
