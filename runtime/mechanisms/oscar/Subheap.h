//===- Subheap.h - One independently locked part of the heap ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// There are twice as many subheaps as processors, each with a lock. A thread
// allocates from one of them, and a free locks the one that has the object.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H
#define BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H

#include "mechanisms/oscar/Crowding.h"
#include "mechanisms/oscar/Lifetimes.h"
#include "mechanisms/oscar/RemapBackend.h"
#include "mechanisms/oscar/SubheapBase.h"
#include "mechanisms/oscar/ViewBackend.h"

namespace backstop::oscar {

/// Zeroed memory is an empty subheap. Every member function needs Lock held.
class alignas(64) Subheap : public SubheapBase {
public:
  /// Returns the subheap that \p Member lies in.
  static Subheap &of(Object Member) {
    return static_cast<Subheap &>(*Member.Home->Owner);
  }

  /// Chooses a back end and allocates from it. Returns no object on failure.
  Object allocate(const Request &Wanted, uintptr_t Caller);
  void free(const Object &Live);
  /// Changes the size without copying, or else returns no object.
  Object resize(Object Live, size_t Size);

  /// Gives up the addresses that only freed objects and spare aliases hold.
  void flush();
  /// Gives back idle memory, and returns whether there was any.
  bool trim();
  /// Gives back unused addresses, and returns whether there were any.
  bool unmapUnused();
  void addUsage(heap::Usage &Total) const;

private:
  Object allocateShared(const Request &Wanted, uintptr_t Caller);

  /// Young takes the objects that are predicted to die young, and Shared the
  /// other small ones.
  ViewBackend Shared[TierCount], Young[TierCount];
  ViewBackend Private, Recycling;
  Lifetimes Ages;
  RemapBackend Remapped[TierCount];
  SmallObjectCount Census;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SUBHEAP_H
