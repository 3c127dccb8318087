//===- Unload.cpp - Unloading a copy of the layout ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime counts as a user of the layout until its library is unloaded.
// Nothing refers to this file, so only a link of the whole archive includes it.
//
//===----------------------------------------------------------------------===//

#include "core/Unload.h"
#include "mechanisms/shadowstack/traditional/Thread.h"

using namespace backstop;
using namespace backstop::traditional;

__attribute__((destructor(101))) static void unloadLayout() {
  if (!Process->Mappings || !isBeingUnloaded())
    return;
  // The store of saved copies then outlives this library, and keeps its pages.
  if (!ownsSharedState())
    Process->Mappings->forEachOf(MappingRecord::SavedCopies,
                                 [](MappingRecord &Kept) { Kept = {}; });
  stop();
}
