//===- AddressTree.h - Large objects in order of address ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is a treap whose priorities are hashes of the addresses. No function
// recurses, since a free may run on a small stack.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ADDRESSTREE_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ADDRESSTREE_H

#include "mechanisms/freeguard/LargeObject.h"

namespace backstop::freeguard {

/// The objects' mappings must neither overlap nor change. It starts as zeroes.
class AddressTree {
public:
  void insert(LargeObject &New) {
    LargeObject **Link = &Root;
    while (*Link && priorityOf(**Link) > priorityOf(New))
      Link = &linkTowards(New, **Link);
    LargeObject **Lower = &New.Lower, **Higher = &New.Higher;
    for (LargeObject *Each = *Link; Each;) {
      LargeObject **&Side = Each->Mapping < New.Mapping ? Lower : Higher;
      *Side = Each;
      Side = &linkTowards(New, *Each);
      Each = *Side;
    }
    *Lower = *Higher = nullptr;
    *Link = &New;
  }

  void remove(const LargeObject &Old) {
    LargeObject **Link = &Root;
    while (*Link != &Old)
      Link = &linkTowards(Old, **Link);
    LargeObject *Lower = Old.Lower, *Higher = Old.Higher;
    while (Lower && Higher) {
      LargeObject *&Top =
          priorityOf(*Lower) > priorityOf(*Higher) ? Lower : Higher;
      *Link = Top;
      Link = &linkTowards(Old, *Top);
      Top = *Link;
    }
    *Link = Lower ? Lower : Higher;
  }

  /// Returns an object that overlaps \p Addresses, or null.
  const LargeObject *find(Range Addresses) const {
    const LargeObject *Each = Root;
    while (Each && Addresses.within(Each->addresses()).empty())
      Each = Addresses.Start < Each->Mapping ? Each->Lower : Each->Higher;
    return Each;
  }

private:
  static uint64_t priorityOf(const LargeObject &Object) {
    const uint64_t Mixed = Object.Mapping * 0x9e3779b97f4a7c15;
    return (Mixed ^ Mixed >> 32) * 0x9e3779b97f4a7c15;
  }

  static LargeObject *&linkTowards(const LargeObject &Goal, LargeObject &From) {
    return Goal.Mapping < From.Mapping ? From.Lower : From.Higher;
  }

  LargeObject *Root;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ADDRESSTREE_H
