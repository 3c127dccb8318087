//===- Annotations.cpp - What programs say about their stacks -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The public annotations for fibre libraries, and the ones that the compiler
// adds before makecontext, sigaltstack and clone.
//
//===----------------------------------------------------------------------===//

#include "backstop/backstop.h"
#include "mechanisms/shadowstack/traditional/Thread.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

#include <sched.h>
#include <signal.h>

using namespace backstop;

void __backstop_note_stack(const void *Start, size_t Size) {
  __backstop_shadowstack_traditional_v1.NoteStack(
      uintptr_t(Start), uintptr_t(Start) + Size, /*IsConcurrent=*/false);
}

void __backstop_forget_stack(const void *Start, size_t Size) {
  Range Stack = {uintptr_t(Start), uintptr_t(Start) + Size};
  if (Process->Traditional.Key)
    traditional::looseSlots().release(Stack);
  if (Process->HasMirror)
    releaseShadowOf(Stack);
  forgetOrigin(ThreadDepth);
}

BACKSTOP_EXPORT void __backstop_shadowstack_note_stack_t_v1(const stack_t *S) {
  if (S)
    __backstop_note_stack(S->ss_sp, S->ss_size);
}

/// clone is not told the size, so everything below the top is noted. A child
/// with its own memory or its own thread-local storage disturbs nothing.
BACKSTOP_EXPORT void __backstop_shadowstack_note_clone_v1(void *Top,
                                                          int Flags) {
  if ((Flags & CLONE_VM) && !(Flags & CLONE_SETTLS))
    __backstop_shadowstack_traditional_v1.NoteStack(
        0, uintptr_t(Top), /*IsConcurrent=*/!(Flags & CLONE_VFORK));
}
