//===- MinCut.h - The cheapest way to part a graph ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_MINCUT_H
#define BACKSTOP_SUPPORT_MINCUT_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace backstop {

/// Gives each node one of two sides, so that the sum of the costs is least.
class MinCut {
public:
  using Cost = uint64_t;
  /// This cost exceeds any sum of ordinary costs.
  static constexpr Cost Never = Cost(1) << 60;

  /// These two nodes are on different sides. The others count from First.
  enum Node : unsigned { Source, Sink, First };

  explicit MinCut(unsigned NumNodes) : Leaving(NumNodes) {}

  /// Charges \p Amount if \p A and \p B are on different sides.
  void link(unsigned A, unsigned B, Cost Amount);

  /// Charges \p Amount if \p Node is on the source's side and \p Needed is not.
  void imply(unsigned Node, unsigned Needed, Cost Amount);

  /// The smallest side of the source among the cheapest solutions.
  llvm::BitVector solve();

private:
  struct Arc {
    unsigned To;
    Cost Spare;
  };
  static constexpr unsigned Unreached = ~0U;

  bool findLevels();
  void saturateShortestPaths();

  /// An arc's reverse has its index with the lowest bit flipped.
  std::vector<Arc> Arcs;
  std::vector<llvm::SmallVector<unsigned, 4>> Leaving;
  std::vector<unsigned> Levels;
};

} // namespace backstop

#endif // BACKSTOP_SUPPORT_MINCUT_H
