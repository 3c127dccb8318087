//===- ModuleWindow.cpp - Move a thread's window --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code comes here when it is entered with the stack pointer outside the window:
// on another stack, or much deeper in the same one. No vector register is used.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Module.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

static bool isFirstUnknownStack(const ThreadWords &Words, uintptr_t Origin,
                                uintptr_t Sp) {
  return !Words.ExpectsDeepStacks && !Words.OwnStack.contains(Sp) &&
         !isWhole(Origin);
}

bool backstop::moveWindowQuickly(ThreadWords &Words, uintptr_t Origin,
                                 uintptr_t Sp, bool NeedsBase) {
  const Range Window = windowAround(Sp);
  // A neighbour of the thread's own stack must not share its window.
  const Range Own = Words.OwnStack;
  if (Own.contains(Sp) && Own.size() >= WindowSize) {
    Words.Window = -min(max(Window.End, Own.Start + WindowSize), Own.End);
    return true;
  }
  const MirrorHeader &Header = headerOf(Origin);
  if ((NeedsBase && Header.HasOlderThreads && !Header.HasReachedOlderThreads) ||
      isFirstUnknownStack(Words, Origin, Sp) ||
      !hasSlots(Origin, withMargin(Window)))
    return false;
  Words.Window = -Window.End;
  return true;
}

void backstop::moveWindow(ThreadWords &Words, uintptr_t Origin, uintptr_t Sp) {
  const Range Window = windowAround(Sp);
  if (long Error = mapWindow(Origin, Window))
    __backstop_mirror_fail_v1(Error, Sp);
  if (isFirstUnknownStack(Words, Origin, Sp))
    __backstop_mirror_expect_deep_stacks_v1();
  Words.Window = -Window.End;
}
