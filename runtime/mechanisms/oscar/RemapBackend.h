//===- RemapBackend.h - The paper's back end --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each object gets a mapping of its own, made by mremap at the rising mark. A
// free moves that mapping to a new address instead of unmapping it. The next
// object on the same physical page takes this refreshed alias, and needs no
// system call.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H
#define BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H

#include "mechanisms/oscar/SlabList.h"

namespace backstop::oscar {

class RemapBackend {
public:
  /// \p Tier is the same each time. Gives no object on failure.
  Object take(SubheapBase &Owner, unsigned Tier, const Request &Wanted);
  void free(SubheapBase &Owner, unsigned Tier, Object Freed);
  /// Unmaps the refreshed aliases that no object has taken.
  void dropSpares(SubheapBase &Owner);

private:
  /// A page of a block.
  struct Alias {
    Block *Home;
    unsigned Page;
  };
  static constexpr unsigned MaxSpares = 256;

  Object takeSpare(const Request &Wanted);
  Backing findRoom(SlabList &From, unsigned Tier, const Request &Wanted);
  bool reservePages(SubheapBase &Owner, unsigned Tier, unsigned Count);
  Alias claimPages(Backing Memory, unsigned Count);

  /// Where addresses come from. They are reserved from Page on.
  View *Current;
  Block *Home;
  unsigned Page;
  /// The chunk that memory comes from.
  Backing Memory;
  unsigned SpareCount;
  Alias Spares[MaxSpares];
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REMAPBACKEND_H
