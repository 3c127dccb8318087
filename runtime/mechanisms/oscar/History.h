//===- History.h - Where objects were allocated and freed -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Under oscar_history, the stack of each live object's allocation is kept. The
// latest freed objects also keep the stack of their free. None of this lies in
// the blocks, which may die with their objects.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_HISTORY_H
#define BACKSTOP_MECHANISMS_OSCAR_HISTORY_H

#include "core/Unwind.h"
#include "mechanisms/oscar/Config.h"
#include "services/heap/Misuse.h"

namespace backstop::oscar {

/// Starts to keep stacks, if the options ask for it. This waits for start-up
/// because the unwinder needs a libc that has started.
void startHistory();

/// Holds the stack of one call of the allocator. Make it before locking a
/// subheap, and note what happened while the subheap is locked.
class Event {
public:
  explicit Event(uintptr_t Caller) : IsKept(Parameters->History) {
    if (IsKept)
      capture(Caller);
  }

  void noteAllocation(uintptr_t Start) const {
    if (IsKept)
      addLive(Start);
  }
  void noteFree(uintptr_t Start, size_t Size) const {
    if (IsKept)
      addFreed(Start, Size);
  }

private:
  void capture(uintptr_t Caller);
  void addLive(uintptr_t Start) const;
  void addFreed(uintptr_t Start, size_t Size) const;

  bool IsKept;
  RecordedStack Stack;
};

using Past = RecordedStack[2];

/// If the freed object at \p Address is remembered, describes it in \p Known,
/// which then points to \p Stacks. Takes no lock.
void recall(uintptr_t Address, heap::ObjectInfo &Known, Past &Stacks);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_HISTORY_H
