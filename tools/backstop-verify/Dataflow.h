//===- Dataflow.h - Solve a forward problem ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An analysis has a State with `bool meet(const State &, unsigned Round)`,
// which keeps what holds in both and says whether that is less. Round counts
// how often a loop has come back with news, so that a state can give up on what
// drifts. The analysis itself has these, each of which takes a state and an
// instruction:
//
//   step    applies the instruction
//   follow  applies one of the edges from it
//   check   looks at the final state before it
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_DATAFLOW_H
#define BACKSTOP_VERIFY_DATAFLOW_H

#include "Graph.h"

namespace backstop::verify {

template <typename Analysis, typename State>
void solve(const Graph &G, Analysis &A, State Entry) {
  struct Input {
    std::optional<State> Known;
    bool IsStale = false;
    unsigned Rounds = 0, LastSweep = 0;
  };
  llvm::ArrayRef<Block> Blocks = G.blocks();
  if (Blocks.empty())
    return;
  std::vector<Input> Inputs(Blocks.size());
  Inputs[0] = {std::move(Entry), /*IsStale=*/true};

  bool Again = true;
  for (unsigned Sweep = 1; std::exchange(Again, false); ++Sweep) {
    for (auto [Number, B] : llvm::enumerate(Blocks)) {
      Input &Own = Inputs[Number];
      if (!std::exchange(Own.IsStale, false) || !Own.Known)
        continue;
      State Out = *Own.Known;
      for (size_t N = B.First; N <= B.Last; ++N)
        A.step(Out, N);
      for (Edge E : B.Edges) {
        State Along = Out;
        A.follow(Along, B.Last, E);
        Input &To = Inputs[G.blockAt(E.To)];
        bool GoesBack = G.blockAt(E.To) <= Number;
        if (!To.Known)
          To.Known = std::move(Along);
        else if (!To.Known->meet(Along, GoesBack ? To.Rounds : 0))
          continue;
        To.IsStale = true;
        Again |= GoesBack;
        if (GoesBack && std::exchange(To.LastSweep, Sweep) != Sweep)
          ++To.Rounds;
      }
    }
  }

  for (auto [B, Own] : llvm::zip_equal(Blocks, Inputs)) {
    for (size_t N = B.First; Own.Known && N <= B.Last; ++N) {
      A.check(*Own.Known, N);
      A.step(*Own.Known, N);
    }
  }
}

/// Replaces \p Ours by \p Neither unless it equals \p Theirs. Returns whether
/// it has changed.
template <typename T>
bool keepIfEqual(T &Ours, const T &Theirs, const T &Neither = T()) {
  if (Ours == Theirs || Ours == Neither)
    return false;
  Ours = Neither;
  return true;
}

/// Whether the branch \p I takes \p E exactly if \p When holds.
inline bool isTakenIf(const Instruction &I, Edge E, Condition When) {
  return I.Op == Operation::Branch && E.Kind != Edge::Detour &&
         uint8_t(I.When) == (uint8_t(When) ^ (E.Kind == Edge::Next));
}

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_DATAFLOW_H
