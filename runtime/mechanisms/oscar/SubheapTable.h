//===- SubheapTable.h - Finding and locking subheaps ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SUBHEAPTABLE_H
#define BACKSTOP_MECHANISMS_OSCAR_SUBHEAPTABLE_H

#include "mechanisms/oscar/ReentrancyGuard.h"
#include "mechanisms/oscar/Subheap.h"

namespace backstop::oscar {

/// Returns the subheap that the calling thread allocates from.
Subheap &threadSubheap();

/// Ranges over the subheaps that are in use, whose number depends on the
/// machine.
struct SubheapRange {
  Subheap *begin() const;
  Subheap *end() const;
};
inline SubheapRange allSubheaps() { return {}; }

class LockedSubheap {
public:
  explicit LockedSubheap(Subheap &Owner) : Lock(Owner.Lock) {}

private:
  ReentrancyGuard Inside;
  heap::ScopedLock Lock;
};

/// Finds the block at an address, if there is one, and locks its subheap.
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
  ReentrancyGuard Inside;
  SubheapBase *Owner = nullptr;
  Block *Found = nullptr;
};

/// Reports the freeing of \p Address, which is no live object's start. No lock
/// may be held.
[[noreturn]] void reportBadFree(uintptr_t Address);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SUBHEAPTABLE_H
