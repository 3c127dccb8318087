//===- Selection.cpp - Which accesses need a check ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Selection.h"
#include "RangeChecks/Anticipation.h"
#include "X86/Blocks.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

/// How often a block's facts may change before growing ones are given up.
static constexpr unsigned ChangesBeforeWidening = 4;
/// A check moves to edges that run at most this often, relative to its block.
static constexpr double MaxEdgeShare = 0.6;

namespace {

class Selector {
public:
  Selector(const Machine &M, MachineFunction &MF, const UseMap &AllUses)
      : M(M), MF(MF), AllUses(AllUses), Blocks(MF.getNumBlockIDs()) {}

  Selection selectAll();
  Selection selectFewest(const MachineBlockFrequencyInfo &Frequencies);

private:
  struct Block {
    std::optional<Facts> In, Out;
    /// The checks to make on each edge into the block that lacks their fact.
    Checks Hoisted;
    unsigned Changes = 0;
  };
  Block &of(const MachineBasicBlock &MBB) { return Blocks[MBB.getNumber()]; }

  void runAccesses(MachineInstr &MI, Facts &State, Checks *Needed) const;
  Facts runBlock(MachineBasicBlock &MBB, Facts State, Checks *Needed) const;
  Facts runEdge(const MachineBasicBlock &From, const MachineBasicBlock &To,
                Checks *Needed);
  Facts arriving(const MachineBasicBlock &MBB);
  bool canCheckOnEdge(MachineBasicBlock &From,
                      const MachineBasicBlock &To) const;
  bool dropCostlyHoists(MachineBasicBlock &MBB,
                        const MachineBlockFrequencyInfo &Frequencies);
  void chooseHoists(const MachineBlockFrequencyInfo &Frequencies);
  void solve();

  const Machine &M;
  MachineFunction &MF;
  const UseMap &AllUses;
  std::vector<Block> Blocks;
  SmallVector<MachineBasicBlock *> Order;
};

} // namespace

bool ranges::needsOwnBlock(const MachineBasicBlock &From) {
  return From.succ_size() != 1 ||
         any_of(From.terminators(), [](const MachineInstr &MI) {
           return !MI.isUnconditionalBranch();
         });
}

bool ranges::startsAfresh(const MachineBasicBlock &MBB) {
  return MBB.isEntryBlock() || MBB.isEHPad() ||
         MBB.isInlineAsmBrIndirectTarget() || MBB.isMachineBlockAddressTaken();
}

/// Adds what \p State knows of the index, so that the base may stand for the
/// whole address.
static Check boundIndex(Check C, const Facts &State) {
  x86::Address &A = C.Where;
  if (C.Vector.Count || !A.Index || !A.Base)
    return C;
  if (A.Scale == 1 && !State.valueOf(A.Index) && State.valueOf(A.Base))
    std::swap(A.Base, A.Index);
  if (std::optional<x86::Interval> Index = State.valueOf(A.Index))
    C.IndexPart = *Index * A.Scale;
  return C;
}

void Selector::runAccesses(MachineInstr &MI, Facts &State,
                           Checks *Needed) const {
  auto Found = AllUses.find(&MI);
  if (Found == AllUses.end())
    return;
  for (const x86::Access &A : Found->second.Guarded) {
    if (!A.Vector.Count && State.covers(A.Where)) {
      if (A.IsCertain)
        State.noteAccessed(A.Where);
      continue;
    }
    if (Needed)
      Needed->push_back(
          boundIndex({A.Where, A.Vector, MI.getDebugLoc(), {}, MI}, State));
    if (!A.Vector.Count)
      State.noteSafe(A.Where);
  }
  for (const x86::Address &A : Found->second.FaultingStores)
    State.noteSafe(A);
}

Facts Selector::runBlock(MachineBasicBlock &MBB, Facts State,
                         Checks *Needed) const {
  for (MachineInstr &MI : MBB) {
    runAccesses(MI, State, Needed);
    State.step(MI);
  }
  return State;
}

Facts Selector::runEdge(const MachineBasicBlock &From,
                        const MachineBasicBlock &To, Checks *Needed) {
  Facts State = of(From).Out.value_or(Facts(M));
  for (const Check &C : of(To).Hoisted) {
    if (State.covers(C.Where))
      continue;
    if (Needed)
      Needed->push_back(boundIndex(C, State));
    State.noteSafe(C.Where);
  }
  return State;
}

/// What holds on all the edges into \p MBB that have been reached.
Facts Selector::arriving(const MachineBasicBlock &MBB) {
  std::optional<Facts> Common;
  if (!startsAfresh(MBB)) {
    for (const MachineBasicBlock *Pred : MBB.predecessors()) {
      if (!of(*Pred).Out)
        continue;
      Facts State = runEdge(*Pred, MBB, nullptr);
      if (Common)
        Common->meet(State, /*Widen=*/false);
      else
        Common = std::move(State);
    }
  }
  return Common.value_or(Facts(M));
}

bool Selector::canCheckOnEdge(MachineBasicBlock &From,
                              const MachineBasicBlock &To) const {
  // A jump table's entries cannot be redirected one branch at a time.
  return !needsOwnBlock(From) || (none_of(From.terminators(),
                                          [](const MachineInstr &MI) {
                                            return MI.isIndirectBranch();
                                          }) &&
                                  x86::canSplitEdges(M.X86, &From, To));
}

/// Returns whether it dropped any hoisted check.
bool Selector::dropCostlyHoists(MachineBasicBlock &MBB,
                                const MachineBlockFrequencyInfo &Frequencies) {
  Checks &Hoisted = of(MBB).Hoisted;
  double Budget =
      MaxEdgeShare * Frequencies.getBlockFreqRelativeToEntryBlock(&MBB);
  size_t Before = Hoisted.size();
  erase_if(Hoisted, [&](const Check &C) {
    double Cost = 0;
    for (MachineBasicBlock *Pred : MBB.predecessors()) {
      const std::optional<Facts> &Out = of(*Pred).Out;
      if (!Out || Out->covers(C.Where))
        continue;
      if (!canCheckOnEdge(*Pred, MBB))
        return true;
      BranchProbability Taken =
          Pred->getSuccProbability(find(Pred->successors(), &MBB));
      // A block of its own may cost two jumps.
      Cost += (needsOwnBlock(*Pred) ? 3 : 1) * Taken.toDouble() *
              Frequencies.getBlockFreqRelativeToEntryBlock(Pred);
    }
    return Cost > Budget;
  });
  return Hoisted.size() != Before;
}

/// Starts from hoisting all that can be, and drops what does not pay. This is
/// a heuristic: whatever it leaves, solve() finds sound facts for.
void Selector::chooseHoists(const MachineBlockFrequencyInfo &Frequencies) {
  std::vector<Checks> Anticipated = anticipate(M.X86, Order, AllUses);
  for (MachineBasicBlock *MBB : Order)
    if (MBB->pred_size() > 1 && !startsAfresh(*MBB) &&
        !MBB->isLiveIn(M.X86.EFLAGS))
      of(*MBB).Hoisted = std::move(Anticipated[MBB->getNumber()]);

  constexpr int Sweeps = 3;
  for (int I = 0; I != Sweeps; ++I) {
    for (MachineBasicBlock *MBB : Order) {
      dropCostlyHoists(*MBB, Frequencies);
      of(*MBB).Out = runBlock(*MBB, arriving(*MBB), nullptr);
    }
  }
}

/// A block's facts only ever weaken, so this ends.
void Selector::solve() {
  for (Block &B : Blocks) {
    B.In.reset();
    B.Out.reset();
    B.Changes = 0;
  }
  BitVector Stale(Blocks.size(), true);
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (MachineBasicBlock *MBB : Order) {
      if (!Stale[MBB->getNumber()])
        continue;
      Stale.reset(MBB->getNumber());
      Block &B = of(*MBB);
      // With one way in, the facts are the predecessor's own.
      if (!B.In || (MBB->pred_size() == 1 && !MBB->isEntryBlock()))
        B.In = arriving(*MBB);
      else if (B.In->meet(arriving(*MBB), B.Changes >= ChangesBeforeWidening))
        ++B.Changes;
      else
        continue;
      B.Out = runBlock(*MBB, *B.In, nullptr);
      for (const MachineBasicBlock *Next : MBB->successors())
        Stale.set(Next->getNumber());
      Changed = true;
    }
  }
}

Selection Selector::selectFewest(const MachineBlockFrequencyInfo &Frequencies) {
  append_range(Order, ReversePostOrderTraversal<MachineFunction *>(&MF));
  chooseHoists(Frequencies);
  // The exact facts may call for a check on an edge that cannot take one. Each
  // repetition has fewer hoists, and the last has none.
  constexpr int MaxRepetitions = 4;
  for (int I = 0, Dropped = 1; Dropped; ++I) {
    solve();
    Dropped = count_if(Order, [&](MachineBasicBlock *MBB) {
      return dropCostlyHoists(*MBB, Frequencies);
    });
    if (Dropped && I == MaxRepetitions)
      for (Block &B : Blocks)
        B.Hoisted.clear();
  }

  Selection Result;
  for (MachineBasicBlock &MBB : MF) {
    Checks Needed;
    runBlock(MBB, of(MBB).In.value_or(Facts(M)), &Needed);
    if (!Needed.empty())
      Result.InBlocks[&MBB] = std::move(Needed);
    if (of(MBB).Hoisted.empty())
      continue;
    for (MachineBasicBlock *Pred : MBB.predecessors()) {
      EdgeChecks Edge = {Pred, &MBB, {}};
      if (of(*Pred).Out)
        runEdge(*Pred, MBB, &Edge.Checks);
      if (!Edge.Checks.empty())
        Result.OnEdges.push_back(std::move(Edge));
    }
  }
  return Result;
}

/// Selects every access but those that are safe whatever the registers hold.
Selection Selector::selectAll() {
  Selection Result;
  for (MachineBasicBlock &MBB : MF) {
    Checks Needed;
    for (MachineInstr &MI : MBB) {
      Facts Nothing(M);
      runAccesses(MI, Nothing, &Needed);
    }
    if (!Needed.empty())
      Result.InBlocks[&MBB] = std::move(Needed);
  }
  return Result;
}

Selection ranges::selectChecks(const Machine &M, MachineFunction &MF,
                               const UseMap &AllUses,
                               const MachineBlockFrequencyInfo *Frequencies) {
  Selector S(M, MF, AllUses);
  return Frequencies ? S.selectFewest(*Frequencies) : S.selectAll();
}
