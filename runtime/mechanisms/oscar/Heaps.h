//===- Heaps.h - Finding and locking heaps ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_HEAPS_H
#define BACKSTOP_MECHANISMS_OSCAR_HEAPS_H

#include "mechanisms/oscar/Busy.h"
#include "mechanisms/oscar/Heap.h"

namespace backstop::oscar {

/// The calling thread's.
Heap &ownHeap();

/// Those that threads can have.
struct HeapRange {
  Heap *begin() const;
  Heap *end() const;
};
inline HeapRange allHeaps() { return {}; }

class LockedHeap {
public:
  explicit LockedHeap(Heap &Owner) : Lock(Owner.Lock) {}

private:
  Busy Inside;
  heap::ScopedLock Lock;
};

/// The block at an address, if any, with its heap locked.
class LockedBlock {
public:
  explicit LockedBlock(uintptr_t Address);
  ~LockedBlock() {
    if (Owner)
      Owner->Lock.unlock();
  }
  LockedBlock(const LockedBlock &) = delete;
  LockedBlock &operator=(const LockedBlock &) = delete;

  Block *get() const { return Found; }

private:
  Busy Inside;
  Heap *Owner = nullptr;
  Block *Found = nullptr;
};

/// Calls \p Try, which allocates with the lock of \p Owner held, until it gives
/// an object or the shortage cannot be overcome. Returns the address, or 0.
template <typename Function> uintptr_t allocateIn(Heap &Owner, Function Try) {
  for (unsigned Attempt = 0;; ++Attempt) {
    {
      const LockedHeap Locked(Owner);
      if (const Object New = Try())
        return New.start();
    }
    if (!overcomeShortage(Attempt))
      break;
  }
  errno = ENOMEM;
  return 0;
}

/// Reports the freeing of \p Address, which is no live object's start. No lock
/// may be held.
[[noreturn]] void reportBadFree(uintptr_t Address);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_HEAPS_H
