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

#include <sched.h>

using namespace backstop;
using namespace backstop::traditional;

static void noteFibreStack(const void *Start, size_t Size) {
  noteStack(uintptr_t(Start), uintptr_t(Start) + Size, /*IsConcurrent=*/false);
}

/// clone is not told the size, so everything below the top is noted. A child
/// with its own memory or its own thread-local storage disturbs nothing.
static void noteClone(void *Top, int Flags) {
  if ((Flags & CLONE_VM) && !(Flags & CLONE_SETTLS))
    noteStack(0, uintptr_t(Top), /*IsConcurrent=*/!(Flags & CLONE_VFORK));
}

/// The runtime counts as a user of the layout until its library is unloaded.
static void unload(bool OwnsSharedState) {
  if (!Process->Mappings)
    return;
  // The store of saved copies then outlives this library, and keeps its pages.
  if (!OwnsSharedState)
    Process->Mappings->forEachOf(MappingRecord::SavedCopies,
                                 [](MappingRecord &Kept) { Kept = {}; });
  stop();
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
              {hook::NoteClone, noteClone},
              {hook::Unloading, unload},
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

const TraditionalRuntime __backstop_shadowstack_traditional_v1 = {start, serve};
void (*const __backstop_shadowstack_traditional_stop_v1)() = stop;
