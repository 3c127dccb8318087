//===- RemapBackend.h - The paper's back end --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is oscar_backend=remap. Each object gets a mapping of its own, made by
// mremap at new addresses. A free moves that mapping to a new address instead
// of unmapping it. The next object on the same physical page takes this
// refreshed alias, and needs no system call.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H
#define BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H

#include "mechanisms/oscar/SlabList.h"

namespace backstop::oscar {

class RemapBackend {
public:
  /// Allocates an object, or returns none. \p Tier must be the same in each
  /// call.
  Object take(SubheapBase &Owner, unsigned Tier, const Request &Wanted);
  void free(SubheapBase &Owner, unsigned Tier, Object Freed);
  /// Unmaps the refreshed aliases that no object has taken.
  void dropSpares(SubheapBase &Owner);

private:
  /// Names a page of a block.
  struct Alias {
    Block *Home;
    unsigned Page;
  };
  static constexpr unsigned MaxSpares = 256;

  Object takeSpare(const Request &Wanted);
  Backing findRoom(SlabList &From, unsigned Tier, const Request &Wanted);
  bool reservePages(SubheapBase &Owner, unsigned Tier, unsigned Count);
  Alias claimPages(Backing Memory, unsigned Count);

  /// New addresses come from this view and block, whose pages are reserved from
  /// Page on.
  View *Current;
  Block *Home;
  unsigned Page;
  /// New objects get their memory from this chunk.
  Backing Memory;
  unsigned SpareCount;
  /// This array is made at the first allocation.
  Alias *Spares;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H
