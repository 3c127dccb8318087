//===- StaticStart.cpp - Thread-local zeroes for early code ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This continues StaticStart.S. It runs before relocation and before libc.
//
//===----------------------------------------------------------------------===//

#include "base/Range.h"
#include "core/SetUpFailure.h"
#include "core/StartUp.h"
#include "os/Memory.h"

#include <link.h>

using namespace backstop;

/// Stands in for the main thread's thread-local storage until libc has made it.
BACKSTOP_ALWAYS_WRITTEN static Range Zeroes;

/// Returns how far below the thread pointer a thread-local variable can lie.
static size_t threadStorageSize(char **Argv) {
  // The auxiliary vector follows the arguments and the environment.
  while (*Argv++)
    continue;
  while (*Argv++)
    continue;
  const ElfW(Phdr) *Segments = nullptr;
  size_t Count = 0;
  for (auto *Entry = reinterpret_cast<ElfW(auxv_t) *>(Argv);
       Entry->a_type != AT_NULL; ++Entry) {
    if (Entry->a_type == AT_PHDR)
      Segments = reinterpret_cast<const ElfW(Phdr) *>(Entry->a_un.a_val);
    else if (Entry->a_type == AT_PHNUM)
      Count = Entry->a_un.a_val;
  }
  for (size_t I = 0; Segments && I < Count; ++I)
    if (Segments[I].p_type == PT_TLS)
      return Segments[I].p_memsz + Segments[I].p_align;
  return 0;
}

/// Returns the thread pointer that early code is to have.
extern "C" __attribute__((zero_call_used_regs("all-gpr"))) uintptr_t
__backstop_mirror_prepare_static_libc(char **Argv) {
  runStage(Stage::BeforeStaticLibc, nullptr, nullptr);
  const size_t Size = alignUp(threadStorageSize(Argv), PageSize) + PageSize;
  const long Start = os::map(0, Size, PROT_READ);
  if (failed(Start))
    failSetUp();
  Zeroes = {uintptr_t(Start), Start + Size};
  return Zeroes.End - PageSize;
}

BACKSTOP_START_UP_STEP(ReleaseAddresses, unmapZeroes) {
  // The program may have replaced the wrapper in StaticStart.S.
  if (!Zeroes.empty())
    os::unmap(Zeroes.Start, Zeroes.size());
  Zeroes = {};
}
