//===- Retired.cpp - Unmap the slots of dead addresses --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sparse mirror keeps its slots mapped, since addresses soon hold stacks
// again. But an allocator that reuses none would fill a limit on address space
// with them.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "os/Memory.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

static_assert(hook::RetiredReach >= Margin + 2 * WindowSize,
              "a window's margin may bring back slots that were unmapped");

__attribute__((noinline)) static void unmapSlots(Range Addresses) {
  const uintptr_t Origin = processOrigin();
  MirrorHeader &Header = headerOf(Origin);
  const Range Pages =
      slotsOf(Origin, {Addresses.Start + 16, Addresses.End - 16}).innerPages();
  if (Header.OwnsRegion || Header.IsEmulated ||
      !os::hasMapping(Pages.Start, Pages.size()) || !Header.Mapped.clear())
    return;
  forEachPartInMirror(Origin, Pages,
                      [](Range Part) { os::unmap(Part.Start, Part.size()); });
  // Another thread may have found them mapped meanwhile.
  Header.Mapped.clear();
  if (uintptr_t &Window = threadWordsAt(threadWordsOffset()).Window)
    Window = NoWindow;
}

static void retire(uintptr_t Start, size_t Size) {
  unmapSlots({Start, Start + Size});
  forgetOrigin(ThreadDepth);
}

void backstop::followRetiredAddresses() {
  addHooks({{hook::RetireAddresses, retire}});
}
