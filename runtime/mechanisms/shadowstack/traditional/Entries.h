//===- Entries.h - The slow paths of the traditional layout -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the rest of the runtime may ask about a thread's saved addresses.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_ENTRIES_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_ENTRIES_H

#include "mechanisms/shadowstack/traditional/Thread.h"

namespace backstop::traditional {

/// The saved copy of the return address at \p Position, or zero.
uintptr_t findSaved(uintptr_t Position);

/// Runs the slow path of a stub.
void serve(SavedRegisters &Registers);

/// Notes that another stack may lie inside the calling thread's own. The note
/// lasts until the frame that holds the new stack has gone.
void noteStack(uintptr_t Start, uintptr_t End, bool IsConcurrent);

/// Returns \p Stack if the frame at \p Position belongs on it, or else null.
template <typename StackType>
StackType *ifHolds(StackType *Stack, uintptr_t Position) {
  return Stack && Stack->Positions.contains(Position) &&
                 !Stack->Guests.contains(Position)
             ? Stack
             : nullptr;
}

// The rest work on the calling thread's compact stack, which must exist.

volatile Entry *top();

/// The newest entry at \p Position or above it.
volatile Entry *skipBelow(uintptr_t Position);

/// Makes \p NewTop the top.
void truncate(const CompactStack &Stack, volatile Entry *NewTop);

/// Puts \p New on top. Stops the process if there is no room.
void append(CompactStack &Stack, Entry New);

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_ENTRIES_H
