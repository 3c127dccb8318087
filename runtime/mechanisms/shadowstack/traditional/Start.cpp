//===- Start.cpp - The traditional layout's start-up ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Options.h"
#include "mechanisms/shadowstack/traditional/Copies.h"
#include "mechanisms/shadowstack/traditional/Entries.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Segment.h"

using namespace backstop;
using namespace backstop::traditional;

static void noteFibreStack(const void *Start, size_t Size) {
  noteStack(uintptr_t(Start), uintptr_t(Start) + Size, /*IsConcurrent=*/false);
}

static void forgetStack(const void *Start, size_t Size) {
  looseSlots().release({uintptr_t(Start), uintptr_t(Start) + Size});
  forgetOrigin(ThreadDepth);
}

static uintptr_t mapCopyMemory(size_t Size) {
  const uintptr_t Start = mapHidden(Size);
  if (Ledger *Mappings = Process->Mappings)
    Mappings->add(MappingRecord::SavedCopies, {Start, Start + Size});
  return Start;
}

static const TraditionalSecrets *start(char **Envp) {
  initCommon(Envp);
  if (!Process->Secrets.PointerGuard) {
    startProcess();
    forgetOrigin(ThreadDepth);
    addHooks({{hook::ThreadDestructing, releaseStack},
              {hook::FindReturnAddress, findSaved},
              {hook::NoteStack, noteFibreStack},
              {hook::ForgetStack, forgetStack},
              {hook::CopyPartSize, mostSavedFor},
              {hook::SaveCopyPart, saveEntries},
              {hook::RestoreCopyPart, restoreEntries},
              {hook::MapCopyMemory, mapCopyMemory}});
    startWithoutMirror();
  }
  __atomic_add_fetch(&Process->Mappings->Users, 1, __ATOMIC_RELAXED);
  return &Process->Secrets;
}

const TraditionalRuntime __backstop_shadowstack_traditional_v1 = {start, serve,
                                                                  noteStack};
void (*const __backstop_shadowstack_traditional_stop_v1)() = stop;
