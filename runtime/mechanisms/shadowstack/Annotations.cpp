//===- Annotations.cpp - Stacks that the compiler has seen ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The compiler adds calls of these before sigaltstack and clone.
//
//===----------------------------------------------------------------------===//

#include "backstop/backstop.h"
#include "core/Hooks.h"
#include "os/Peek.h"

#include <signal.h>

using namespace backstop;

BACKSTOP_EXPORT void
__backstop_shadowstack_note_signal_stack_v1(const stack_t *Wanted) {
  // A bad pointer is for the kernel to refuse.
  if (stack_t Stack; Wanted && peek(uintptr_t(Wanted), Stack) &&
                     !(Stack.ss_flags & SS_DISABLE))
    __backstop_note_stack(Stack.ss_sp, Stack.ss_size);
}

BACKSTOP_EXPORT void __backstop_shadowstack_note_clone_v1(void *Top,
                                                          int Flags) {
  for (auto *Note : hook::NoteClone)
    Note(Top, Flags);
}
