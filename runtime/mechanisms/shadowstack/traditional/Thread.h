//===- Thread.h - A thread's compact shadow stack ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each thread gets one, for the stack that libc started it on, when it first
// runs protected code. Only that thread and its signal handlers touch it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H

#include "mechanisms/shadowstack/traditional/LooseSlots.h"
#include "services/mirror/Process.h"

namespace backstop::traditional {

/// What the stubs need, in thread-local storage. An overflow of the thread's
/// stack can reach it, so pointers are kept less the key. Zeroes send every
/// stub to its slow path.
struct ThreadState {
  /// The newest entry.
  uintptr_t Top;
  /// The stubs push no position below this.
  uintptr_t Floor;
  /// The positions that are not on the thread's stack. The range wraps around.
  uintptr_t ForeignStart, ForeignSize;
  /// The CompactStack, or NoStack.
  uintptr_t Stack;
};

/// The entries above the top have position zero. So one that a signal finds
/// half pushed or half popped is pending, and never looks stale.
struct alignas(16) Entry {
  uintptr_t Value;
  uintptr_t Position;
};

/// The start of a mapping, which the entries follow in order of falling
/// position.
struct CompactStack {
  /// The thread's stack.
  Range Positions;
  /// Covers the other stacks that lie inside that one. Empty if there are none.
  Range Guests;
  volatile Entry *End;
  /// Lies at the top of the thread's stack, and is never popped.
  Entry Bottom;
};

/// Sets the process up. Idempotent.
const TraditionalSecrets *start(char **Envp);

/// The calling thread's state in this copy of the runtime.
volatile ThreadState &thread();

inline uintptr_t encode(const volatile void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer) - Process->Traditional.Key;
}
template <typename T> T *decode(uintptr_t Encoded) {
  return reinterpret_cast<T *>(Encoded + Process->Traditional.Key);
}

/// Null if the thread has none: not yet, no longer, or because the bounds of
/// its stack are unknown. All its frames then use the loose slots.
CompactStack *currentStack();

/// The same, but sets a new thread up. Keeps the x87 and vector state.
CompactStack *requireStack();

inline LooseSlots looseSlots() {
  return LooseSlots(Process->Traditional.LooseRoot);
}

/// Maps zeroed pages far from the program's, and keeps them out of core dumps.
/// Stops the process if it cannot.
uintptr_t mapHidden(size_t Size);

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H
