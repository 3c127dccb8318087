//===- Reachable.h - The objects nearest to the roots -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is a conservative search, breadth first, for a process that is crashing.
// It takes no lock, so it may miss what other threads change meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REACHABLE_H
#define BACKSTOP_MECHANISMS_OSCAR_REACHABLE_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

class Reachable {
public:
  /// Finds at most \p MaxAliased small objects. Half of them may be reached
  /// from the calling thread's stack before the other roots have their turn.
  explicit Reachable(size_t MaxAliased);
  ~Reachable();
  Reachable(const Reachable &) = delete;
  Reachable &operator=(const Reachable &) = delete;

  /// The addresses of the objects, small or not, come in the order of finding.
  const uintptr_t *begin() const { return Found; }
  const uintptr_t *end() const { return Found + Count; }

private:
  void add(uintptr_t Address);
  void scan(uintptr_t Start, uintptr_t End);
  void scanMappings(bool WantsData);
  void follow();
  size_t length() const { return 3 * Capacity * sizeof(*Found); }

  /// Found has Capacity entries, and is followed by a hash table of twice as
  /// many. Followed counts the objects that have been scanned.
  uintptr_t *Found;
  size_t Capacity, Count = 0, Followed = 0;
  /// This many more small objects may be added.
  size_t Allowance = 0;
};

/// Returns the live object that holds \p Address, if the block map knows it.
Object liveObjectAround(uintptr_t Address);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REACHABLE_H
