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
#include "services/mirror/Module.h"
#include "services/mirror/ThreadWords.h"

using namespace backstop;
using namespace backstop::splitstack;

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
  return true;
}

extern "C" void __backstop_splitstack_serve_thread(uintptr_t Sp) {
  __backstop_splitstack_adopt_thread_v2(nullptr);
  __backstop_splitstack_move_window(Sp);
}
