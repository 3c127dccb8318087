//===- Window.cpp - An entry on another stack -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This continues Enter.S.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Module.h"
#include "mechanisms/splitstack/x86_64/CheckedPages.h"
#include "services/mirror/Module.h"
#include "services/mirror/ThreadWords.h"

using namespace backstop;
using namespace backstop::splitstack;

extern "C" {
/// The numbers of pages on which an entry needs no check of the stack. A write
/// to this can cause a missed check, but cannot steer a return.
uint32_t __backstop_splitstack_checked_pages[1 << CHECKED_PAGES_BITS];
}

/// Returns whether entries near \p Sp can do without this from now on.
static bool checkStack(uintptr_t Sp) {
  const uint32_t Page = Sp >> CHECKED_PAGE_SHIFT;
  uint32_t &Entry =
      __backstop_splitstack_checked_pages[Page * CHECKED_PAGES_FACTOR >>
                                          (32 - CHECKED_PAGES_BITS)];
  if (__atomic_load_n(&Entry, __ATOMIC_RELAXED) == Page)
    return true;
  if (!__backstop_splitstack_check_stack_v1(Sp, /*IsHandler=*/false))
    return false;
  __atomic_store_n(&Entry, Page, __ATOMIC_RELAXED);
  return true;
}

extern "C" void __backstop_splitstack_check_page(uintptr_t Sp) {
  checkStack(Sp);
}

extern "C" void __backstop_splitstack_check_handler(uintptr_t Sp) {
  __backstop_splitstack_check_stack_v1(Sp, /*IsHandler=*/true);
}

/// Returns false if the thread has yet to be set up.
extern "C" bool __backstop_splitstack_move_window(uintptr_t Sp) {
  ThreadWords &Words = threadWordsAt(State.Thread);
  if (!Words.Window)
    return false;
  if (!moveWindowQuickly(Words, State.Origin + BACKSTOP_SKEW, Sp,
                         /*NeedsBase=*/false)) {
    moveWindow(Words, State.Origin + BACKSTOP_SKEW, Sp);
    forgetOrigin(MappingDepth);
  }
  if (!checkStack(Sp))
    Words.Window = NoWindow;
  return true;
}

extern "C" void __backstop_splitstack_serve_thread(uintptr_t Sp) {
  __backstop_splitstack_adopt_thread_v2(nullptr);
  __backstop_splitstack_move_window(Sp);
}
