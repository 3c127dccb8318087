//===- Heap.h - One of the heaps that threads share out ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// There are twice as many heaps as processors, each with a lock. A thread
// allocates from one of them, and a free locks the one that has the object.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_HEAP_H
#define BACKSTOP_MECHANISMS_OSCAR_HEAP_H

#include "mechanisms/oscar/Lifetimes.h"
#include "mechanisms/oscar/Quarantine.h"
#include "mechanisms/oscar/Singles.h"
#include "services/heap/Mutex.h"

namespace backstop::oscar {

/// Zeroed memory is an empty heap. All of it needs its lock.
class alignas(64) Heap {
public:
  /// Gives no object on failure.
  Object allocate(const Request &Wanted, uintptr_t Caller);
  void free(Object Live);
  /// Changes the size without copying, or else gives no object.
  Object resize(Object Live, size_t Size);

  /// Gives up the addresses that only freed objects and spare aliases hold.
  void flush();
  /// Gives back idle memory, and returns whether there was any.
  bool trim();
  void addUsage(heap::Usage &Total) const;

  /// Calls \p Visit with each slab of the heap and of its pools.
  template <typename Function> void forEachSlab(Function Visit) const {
    for (const Store &Tier : Stores)
      for (Slab *Each = Tier.slabs(); Each; Each = Each->Next)
        Visit(*Each);
    for (Slab *Each = PoolSlabs; Each; Each = Each->Next)
      Visit(*Each);
  }

  heap::Mutex Lock;
  ViewList Views;
  Quarantine Freed;
  Store Stores[TierCount];
  Slab *PoolSlabs;

private:
  Object allocateShared(const Request &Wanted, uintptr_t Caller);

  /// For objects that may live long, and for those that will die young.
  Sweep Shared[TierCount], Young[TierCount];
  Sweep Private;
  Lifetimes Ages;
  Singles SinglyMapped[TierCount];
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_HEAP_H
