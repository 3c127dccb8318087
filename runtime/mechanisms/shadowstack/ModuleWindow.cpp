//===- ModuleWindow.cpp - An entry on another stack -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This continues EnterThread.S.
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "mechanisms/shadowstack/Module.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

namespace {
struct alignas(PageSize) OffsetPage {
  /// The offset of the ThreadWords from the thread pointer, or zero until the
  /// module knows.
  intptr_t Offset;
};
} // namespace

extern "C" {
/// Compiled code reads through this unchecked, so it is read-only once it is
/// set.
BACKSTOP_SEALED_AT_START_UP OffsetPage __backstop_mirror_thread;
}
static constexpr intptr_t &ThreadOffset = __backstop_mirror_thread.Offset;

bool shadowstack::startWindows() {
  BACKSTOP_ALWAYS_WRITTEN static bool HasWriter;
  const intptr_t Offset = enterMirror(isRelocated());
  if (Offset && !__atomic_exchange_n(&HasWriter, true, __ATOMIC_RELAXED)) {
    __atomic_store_n(&ThreadOffset, Offset, __ATOMIC_RELAXED);
    setModulePagesWritable(&__backstop_mirror_thread, PageSize, false);
  }
  return Offset;
}

__attribute__((noinline)) static void moveSlowly(ThreadWords &Words,
                                                 uintptr_t Sp) {
  const MirrorHeader &Header = headerOf(originOfSegment());
  if (Header.HasOlderThreads && !Header.HasReachedOlderThreads)
    __backstop_mirror_reach_older_threads_v1();
  moveWindow(Words, originOfSegment(), Sp);
}

/// Returns false if the thread or the module has yet to be set up.
extern "C" bool __backstop_shadowstack_move_window(uintptr_t Sp) {
  if (!ThreadOffset || !threadWordsAt(ThreadOffset).Window)
    return false;
  ThreadWords &Words = threadWordsAt(ThreadOffset);
  if (!moveWindowQuickly(Words, originOfSegment(), Sp, /*NeedsBase=*/true)) {
    moveSlowly(Words, Sp);
    forgetOrigin(MappingDepth);
  }
  return true;
}

extern "C" void __backstop_shadowstack_serve_thread(uintptr_t Sp) {
  if (!shadowstack::startWindows())
    return shadowstack::requireEarlySlots();
  __backstop_mirror_require_segment_v1();
  // Another thread may be about to set the offset.
  if (!__backstop_shadowstack_move_window(Sp)) {
    mapEarly(originOfSegment(), Sp);
    forgetOrigin(MappingDepth);
  }
}
