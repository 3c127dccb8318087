//===- Annotations.cpp - What programs say about their stacks -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The compiler adds calls of these before makecontext, sigaltstack and clone.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/TraditionalExports.h"

#include <sched.h>
#include <signal.h>

using namespace backstop;

BACKSTOP_EXPORT void __backstop_shadowstack_note_stack_t_v1(const stack_t *S) {
  if (S)
    __backstop_shadowstack_traditional_v1.NoteStack(
        uintptr_t(S->ss_sp), uintptr_t(S->ss_sp) + S->ss_size,
        /*IsConcurrent=*/false);
}

/// clone is not told the size, so everything below the top is noted. A child
/// with its own memory or its own thread-local storage disturbs nothing.
BACKSTOP_EXPORT void __backstop_shadowstack_note_clone_v1(void *Top,
                                                          int Flags) {
  if ((Flags & CLONE_VM) && !(Flags & CLONE_SETTLS))
    __backstop_shadowstack_traditional_v1.NoteStack(
        0, uintptr_t(Top), /*IsConcurrent=*/!(Flags & CLONE_VFORK));
}
