//===- Thread.h - A thread's compact shadow stack ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A compact stack is a dense array of return addresses. Each thread gets one,
// for the stack that libc started it on, when it first runs protected code.
// It starts small, and grows where it is. Only that thread and its signal
// handlers touch it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H

#include "core/Sealed.h"
#include "mechanisms/shadowstack/traditional/LooseSlots.h"
#include "mechanisms/shadowstack/traditional/Mappings.h"
#include "mechanisms/shadowstack/traditional/TraditionalExports.h"

namespace backstop::traditional {

/// What the stubs need, in thread-local storage. An overflow of the thread's
/// stack can reach it, so pointers are mangled by subtracting a secret
/// pointer guard. Zeroes send every
/// stub to its slow path.
struct ThreadState {
  /// The newest entry.
  uintptr_t Top;
  /// The stubs push no position below this.
  uintptr_t Floor;
  /// The positions that are not on the thread's stack. The range wraps around.
  uintptr_t ForeignStart, ForeignSize;
  /// The mangled address of the CompactStack, or NoStack.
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
  /// The end of the entries that are mapped, and of all that it may grow to.
  volatile Entry *End, *Limit;
  MappingRecord *Record;
  /// Counts the pushes that were slow only because the stack is small.
  uintptr_t SlowPushes;
  /// Lies at the top of the thread's stack, and is never popped.
  Entry Bottom;
};

struct ProcessState {
  /// These are all zero until the layout has started, and once it has stopped.
  TraditionalSecrets Secrets;
  uintptr_t MainStackTop;
  Ledger *Mappings;
};
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Sealed<ProcessState> Process __attribute__((visibility("hidden")));

/// Fills in Process, and seals it.
void startProcess();

/// Gives back the calling thread's compact stack, when the thread ends.
void releaseStack();

/// Maps more of the calling thread's \p Stack. Returns false if it cannot.
bool grow(CompactStack &Stack);

/// The calling thread's state in this copy of the runtime.
volatile ThreadState &thread();

inline uintptr_t encode(const volatile void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer) - Process->Secrets.PointerGuard;
}
template <typename T> T *decode(uintptr_t Encoded) {
  return reinterpret_cast<T *>(Encoded + Process->Secrets.PointerGuard);
}

/// Sends all later frames of \p Thread to the loose slots.
void detachStack(volatile ThreadState &Thread);

/// Returns null if the thread has no compact stack: not yet, no longer, or
/// because the bounds of its stack are unknown. All its frames then use the
/// loose slots.
CompactStack *currentStack();

/// Like currentStack(), but sets a new thread up. It keeps the x87 and vector
/// state.
CompactStack *requireStack();

inline LooseSlots looseSlots() {
  return LooseSlots(Process->Secrets.LooseRoot);
}

/// Ends one module's use of the layout, or the runtime's own. After the last,
/// it frees all the layout's memory.
void stop();

// These take the place of the loose slots once the layout has stopped.
void putLate(uintptr_t Position, uintptr_t Value);
uintptr_t takeLate(uintptr_t Position);

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_THREAD_H
