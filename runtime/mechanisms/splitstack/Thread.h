//===- Thread.h - What the split stack keeps for each thread ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread is set up when it starts in a protected executable, and otherwise
// when it first enters protected code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_THREAD_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_THREAD_H

#include "mechanisms/splitstack/Words.h"
#include "services/mirror/ThreadWords.h"

namespace backstop::splitstack {

/// A write to this can cause a false report or a missed one, but cannot steer
/// a return.
struct ThreadState {
  /// What the next call out of protected code adds to its parked pointer.
  uintptr_t Tag;
  /// The data stack pointer at the latest such call. Zero until the thread is
  /// set up.
  uintptr_t Pending;
  /// The addresses whose slots hold the thread's stack for signal frames.
  uintptr_t Reservation;
};

constexpr size_t StateInWords = offsetof(ThreadWords, Others);
static_assert(sizeof(ThreadState) <= sizeof(ThreadWords::Others));
static_assert(StateInWords + offsetof(ThreadState, Tag) == BACKSTOP_THREAD_TAG);
static_assert(StateInWords + offsetof(ThreadState, Pending) ==
              BACKSTOP_THREAD_PENDING);

inline ThreadState &thisThread() {
  return reinterpret_cast<ThreadState &>(
      threadWordsAt(threadWordsOffset()).Others);
}

/// A tag has its highest bit set, and its lowest clear.
constexpr uintptr_t makeTag(uintptr_t Number) {
  return Number << (TagShift + 1) | uintptr_t(1) << 63;
}

/// Sets the calling thread up. Idempotent.
void setUpThread();

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_THREAD_H
