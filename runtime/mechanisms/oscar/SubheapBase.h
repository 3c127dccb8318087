//===- SubheapBase.h - The state that the back ends share -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The back ends allocate from this part of a subheap. Subheap adds the back
// ends themselves and chooses among them, so none of them depends on it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SUBHEAPBASE_H
#define BACKSTOP_MECHANISMS_OSCAR_SUBHEAPBASE_H

#include "mechanisms/oscar/Quarantine.h"
#include "mechanisms/oscar/SlabList.h"
#include "services/heap/Mutex.h"

namespace backstop::oscar {

/// Lock guards the other members, and the blocks and views that they lead to.
struct SubheapBase {
  /// Calls \p Visit with each slab of the subheap and of its pools.
  template <typename Function> void forEachSlab(Function Visit) const {
    for (const SlabList &Tier : Slabs)
      for (Slab *Each = Tier.slabs(); Each; Each = Each->Next)
        Visit(*Each);
    for (Slab *Each = PoolSlabs; Each; Each = Each->Next)
      Visit(*Each);
  }

  heap::Mutex Lock;
  ViewList Views;
  Quarantine Freed;
  SlabList Slabs[TierCount];
  Slab *PoolSlabs;
  /// Queues the blocks of freed dedicated views that are still mapped.
  struct {
    Block *First, *Last;
    size_t Count;
  } Lingering;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SUBHEAPBASE_H
