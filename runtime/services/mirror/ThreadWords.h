//===- ThreadWords.h - Each thread's state ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Compiled code and stubs reach these words at a fixed distance from the thread
// pointer. A write to them can crash the program, but cannot steer a return.
//
// ThreadWords.cpp keeps them in thread-local storage. A library with its own
// copy of the runtime links LibraryThreadWords.cpp in its place.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_THREADWORDS_H
#define BACKSTOP_SERVICES_MIRROR_THREADWORDS_H

#include "arch/x86_64/CPU.h"
#include "base/Range.h"
#include "core/Shared.h"

namespace backstop {

struct ThreadWords {
  /// The negated end of the window that abi/Mirror.h describes. It is zero
  /// until the thread has been set up.
  uintptr_t Window;
  /// The stack that the thread started on, if that is known. It has slots.
  Range OwnStack;
  /// These belong to the mechanism that keeps return stacks.
  uintptr_t Others[3];
  /// The signals that count as blocked while the marker of FaultMask.cpp is.
  uint64_t BehindMarker;
  /// Whether the thread is ready for a stack that is deeper than its slots.
  bool ExpectsDeepStacks;
};

/// A value of ThreadWords::Window that no stack pointer lies in.
constexpr uintptr_t NoWindow = 1;

BACKSTOP_INLINE ThreadWords &threadWordsAt(intptr_t Offset) {
  return *reinterpret_cast<ThreadWords *>(arch::threadPointer() + Offset);
}

/// Returns the distance from the thread pointer to each thread's words.
intptr_t threadWordsOffset() BACKSTOP_SHARED(mirror_thread_words_offset);

/// Called from a constructor, once the mirror at \p Origin has started.
void startThreadWords(uintptr_t Origin)
    BACKSTOP_SHARED(mirror_start_thread_words);

/// Returns the calling thread's words, when the thread is set up.
ThreadWords &claimThreadWords() BACKSTOP_SHARED(mirror_claim_thread_words);

/// Called after that. It may call libc.
void resetThreadWordsAtExit(uintptr_t Origin)
    BACKSTOP_SHARED(mirror_reset_thread_words_at_exit);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADWORDS_H
