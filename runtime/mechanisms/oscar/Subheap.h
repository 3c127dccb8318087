//===- Subheap.h - One independently locked part of the heap ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// There are twice as many heaps as processors, each with a lock. A thread
// allocates from one of them, and a free locks the one that has the object.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H
#define BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H

#include "mechanisms/oscar/Lifetimes.h"
#include "mechanisms/oscar/RemapBackend.h"
#include "mechanisms/oscar/SubheapBase.h"
#include "mechanisms/oscar/ViewBackend.h"

namespace backstop::oscar {

/// Zeroed memory is an empty heap. All of it needs its lock.
class alignas(64) Subheap : public SubheapBase {
public:
  /// Returns the heap that \p Member lies in.
  static Subheap &of(Object Member) {
    return static_cast<Subheap &>(*Member.Home->Owner);
  }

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

private:
  Object allocateShared(const Request &Wanted, uintptr_t Caller);

  /// For objects that may live long, and for those that will die young.
  ViewBackend Shared[TierCount], Young[TierCount];
  ViewBackend Private;
  Lifetimes Ages;
  RemapBackend Remapped[TierCount];
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H
