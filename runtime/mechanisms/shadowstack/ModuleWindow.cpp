//===- ModuleWindow.cpp - An entry on another stack -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This continues EnterThread.S.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/Module.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

__attribute__((noinline)) static void moveSlowly(uintptr_t Sp) {
  const MirrorHeader &Header = headerOf(originOfSegment());
  if (Header.HasOlderThreads && !Header.HasReachedOlderThreads)
    __backstop_mirror_reach_older_threads_v1();
  moveWindow(originOfSegment(), Sp);
}

/// Returns false if the thread or the module has yet to be set up.
extern "C" bool __backstop_shadowstack_move_window(uintptr_t Sp) {
  if (!ThreadOffset || !threadWordsAt(ThreadOffset).Window)
    return false;
  if (!moveWindowQuickly(originOfSegment(), Sp, /*NeedsBase=*/true)) {
    moveSlowly(Sp);
    forgetOrigin(MappingDepth);
  }
  return true;
}

extern "C" void __backstop_shadowstack_serve_thread(uintptr_t Sp) {
  if (!enterMirror(shadowstack::isRelocated()))
    return shadowstack::requireEarlySlots();
  __backstop_mirror_require_segment_v1();
  __backstop_shadowstack_move_window(Sp);
}
