//===- Discovery.h - Find where indirect jumps lead -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows constants, entries of tables and offsets into the frame. That gives a
// graph the edges of its switches and computed gotos, and its stack depths.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_DISCOVERY_H
#define BACKSTOP_VERIFY_DISCOVERY_H

#include "Graph.h"

namespace backstop::verify {

class Discovery {
public:
  explicit Discovery(Graph &G)
      : G(G), InTable(G.code().size()), IsOrigin(G.code().size()) {}

  /// Returns whether the graph's blocks have to be formed again.
  bool addEdges();

private:
  class Values;

  bool addTarget(size_t Jump, size_t To);
  std::vector<size_t> findLooseLabels() const;
  std::vector<size_t> findOrphans() const;
  bool guessTargets(llvm::ArrayRef<size_t> Jumps);

  Graph &G;
  llvm::BitVector InTable;
  /// The labels from which the entries of a table are measured.
  llvm::BitVector IsOrigin;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_DISCOVERY_H
