//===- LimitRegister.cpp - Compare with a register ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/LimitRegister.h"
#include "RangeChecks/Liveness.h"
#include "Support/MinCut.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

/// A check saves a little less than a load costs.
static constexpr MinCut::Cost CheckSaving = 4, LoadCost = 5;

namespace {

/// A part of a block in which the register is free, and nothing changes it.
struct Stretch {
  MachineBasicBlock *Block;
  /// The place for a load, should the stretch need one.
  MachineBasicBlock::iterator Load;
  SmallVector<Check *, 2> Users = {};
  bool StartsBlock = false, EndsBlock = false;
};

/// A node is on the source's side if the register holds the limit there. Each
/// block has one for its start, and each stretch one for its users and its end.
class Planner {
public:
  Planner(const x86::ISA &X86, MachineFunction &MF, const Region &Guarded)
      : X86(X86), MF(MF), Guarded(Guarded), Reg(X86.R11) {}

  void findStretches(MachineBasicBlock &MBB, MutableArrayRef<Check> All);
  BitVector solve(const MachineBlockFrequencyInfo &Frequencies) const;
  void apply(const BitVector &Holds);

private:
  bool mayChangeRegister(const MachineInstr &MI) const;
  bool changesRegister(const Check &C) const;

  static unsigned startOf(const MachineBasicBlock &MBB) {
    return MinCut::First + MBB.getNumber();
  }
  unsigned nodeOfStretch(size_t Index) const {
    return MinCut::First + MF.getNumBlockIDs() + Index;
  }

  const x86::ISA &X86;
  MachineFunction &MF;
  const Region &Guarded;
  /// The register allocator takes this one last, of those that need no saving.
  MCRegister Reg;
  std::vector<Stretch> Stretches;
};

} // namespace

bool Planner::mayChangeRegister(const MachineInstr &MI) const {
  // Later passes use the register in a prologue, and around a call.
  return !MI.isDebugInstr() &&
         (X86.operandsOf(MI) & X86.setOf(Reg) || MI.isCall() ||
          x86::isAssemblyWithCode(MI) || x86::ISA::isPseudo(MI) ||
          MI.getFlag(MachineInstr::FrameSetup));
}

bool Planner::changesRegister(const Check &C) const {
  return C.Vector.Count || C.Where.uses(Reg) ||
         (C.Scratch == Reg && C.needsScratch(Guarded));
}

void Planner::findStretches(MachineBasicBlock &MBB,
                            MutableArrayRef<Check> All) {
  Liveness Live(MBB);
  MachineBasicBlock::iterator Branch = MBB.getFirstTerminator();
  Stretch Current = {&MBB, Branch};
  Current.EndsBlock = true;
  auto Close = [&] {
    if (Live.registers().available(MF.getRegInfo(), Reg) &&
        (Current.EndsBlock || !Current.Users.empty()))
      Stretches.push_back(Current);
    Current = {&MBB, {}};
  };

  for (MachineBasicBlock::iterator At = MBB.end();; --At) {
    MutableArrayRef<Check> Here = All.take_back(
        find_if(reverse(All), [&](const Check &C) { return C.Before != At; }) -
        All.rbegin());
    All = All.drop_back(Here.size());
    bool IsTakenByCheck =
        any_of(Here, [&](const Check &C) { return changesRegister(C); });
    bool IsEnd = At == MBB.end();
    if (IsTakenByCheck || (!IsEnd && mayChangeRegister(*At))) {
      // No load can follow.
      if (IsEnd || At->isTerminator())
        Current.EndsBlock = false;
      Close();
    } else if (!IsEnd && At->isCompare() && Current.Load == Branch &&
               next_nodbg(At, MBB.end()) == Branch) {
      // The two are fused only if nothing comes between them.
      Current.Load = At;
    }
    if (!IsEnd)
      Live.stepBackward(*At);
    if (!IsTakenByCheck && !Here.empty()) {
      append_range(Current.Users, make_pointer_range(Here));
      Current.Load = At;
    }
    if (At == MBB.begin())
      break;
  }
  assert(All.empty() &&
         "a block's checks must be sorted by their positions in it");
  Current.StartsBlock = !startsAfresh(MBB) && !MBB.pred_empty();
  Close();
}

BitVector Planner::solve(const MachineBlockFrequencyInfo &Frequencies) const {
  MinCut Graph(nodeOfStretch(Stretches.size()));
  std::vector<unsigned> Ends(MF.getNumBlockIDs(), MinCut::Sink);
  for (auto [Index, S] : enumerate(Stretches)) {
    unsigned Node = nodeOfStretch(Index);
    auto Weight = MinCut::Cost(std::clamp(
        256 * Frequencies.getBlockFreqRelativeToEntryBlock(S.Block), 1., 1e9));
    Graph.imply(MinCut::Source, Node, Weight * CheckSaving * S.Users.size());
    Graph.imply(Node, S.StartsBlock ? startOf(*S.Block) : MinCut::Sink,
                Weight * LoadCost);
    if (S.EndsBlock)
      Ends[S.Block->getNumber()] = Node;
  }
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineBasicBlock *Pred : MBB.predecessors())
      Graph.imply(startOf(MBB), Ends[Pred->getNumber()], MinCut::Never);
  return Graph.solve();
}

void Planner::apply(const BitVector &Holds) {
  for (auto [Index, S] : enumerate(Stretches)) {
    if (!Holds[nodeOfStretch(Index)])
      continue;
    for (Check *C : S.Users)
      C->Limit = Reg;
    if (S.StartsBlock && Holds[startOf(*S.Block)]) {
      S.Block->addLiveIn(Reg);
      continue;
    }
    x86::Builder B(X86, *S.Block, S.Load, S.Block->findDebugLoc(S.Load));
    if (const char *Variable = Guarded.limitVariable())
      B.loadVariable(Variable, Reg);
    else
      B.loadFromGOT(MachineOperand::CreateES(Guarded.Bound), Reg);
  }
}

void ranges::holdLimitInRegister(const x86::ISA &X86, MachineFunction &MF,
                                 const Region &Guarded,
                                 const MachineBlockFrequencyInfo &Frequencies,
                                 Selection &Chosen) {
  if (Chosen.InBlocks.empty() || !(X86.usableIn(MF) & X86.setOf(X86.R11)))
    return;
  Planner Plan(X86, MF, Guarded);
  for (MachineBasicBlock &MBB : MF) {
    auto *Found = Chosen.InBlocks.find(&MBB);
    Plan.findStretches(MBB, Found == Chosen.InBlocks.end()
                                ? MutableArrayRef<Check>()
                                : Found->second);
  }
  Plan.apply(Plan.solve(Frequencies));
}
