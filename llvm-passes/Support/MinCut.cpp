//===- MinCut.cpp - The cheapest way to part a graph ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Dinic's algorithm for the maximum flow.
//
//===----------------------------------------------------------------------===//

#include "Support/MinCut.h"

using namespace llvm;
using namespace backstop;

void MinCut::link(unsigned A, unsigned B, Cost Amount) {
  assert(A < Leaving.size() && B < Leaving.size() &&
         "both ends of a link must be among the graph's nodes");
  for (auto [From, To] : {std::pair(A, B), {B, A}}) {
    Leaving[From].push_back(Arcs.size());
    Arcs.push_back({To, Amount});
  }
}

void MinCut::imply(unsigned Node, unsigned Needed, Cost Amount) {
  link(Node, Needed, Amount);
  Arcs.back().Spare = 0;
}

/// Returns whether more can flow to the sink.
bool MinCut::findLevels() {
  Levels.assign(Leaving.size(), Unreached);
  Levels[Source] = 0;
  std::vector<unsigned> Queue = {Source};
  for (size_t I = 0; I != Queue.size(); ++I) {
    for (unsigned Index : Leaving[Queue[I]]) {
      const Arc &A = Arcs[Index];
      if (A.Spare && Levels[A.To] == Unreached) {
        Levels[A.To] = Levels[Queue[I]] + 1;
        Queue.push_back(A.To);
      }
    }
  }
  return Levels[Sink] != Unreached;
}

void MinCut::saturateShortestPaths() {
  std::vector<unsigned> Tried(Leaving.size());
  SmallVector<unsigned> Path;
  while (Tried[Source] != Leaving[Source].size()) {
    unsigned Here = Path.empty() ? Source : Arcs[Path.back()].To;
    if (Here == Sink) {
      Cost Flow = Never;
      for (unsigned Index : Path)
        Flow = std::min(Flow, Arcs[Index].Spare);
      for (unsigned Index : Path) {
        Arcs[Index].Spare -= Flow;
        Arcs[Index ^ 1].Spare += Flow;
      }
      Path.clear();
    } else if (Tried[Here] == Leaving[Here].size()) {
      Levels[Here] = Unreached;
      Path.pop_back();
    } else if (unsigned Index = Leaving[Here][Tried[Here]];
               Arcs[Index].Spare &&
               Levels[Arcs[Index].To] == Levels[Here] + 1) {
      Path.push_back(Index);
    } else {
      ++Tried[Here];
    }
  }
}

BitVector MinCut::solve() {
  while (findLevels())
    saturateShortestPaths();
  BitVector Side(Levels.size());
  for (size_t I = 0; I != Levels.size(); ++I)
    Side[I] = Levels[I] != Unreached;
  return Side;
}
