//===- Plan.cpp - Where the trusted return address lives ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Plan.h"
#include "X86/Blocks.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

// These two trade speed against size. No value weakens the protection.
static cl::opt<unsigned> MaxShadowTransfers(
    "backstop-shadowstack-max-transfers", cl::Hidden, cl::init(4),
    cl::desc("Saves and reloads that a function may have to keep the shadow "
             "off its fast paths"));
static cl::opt<unsigned> MaxShadowPercent(
    "backstop-shadowstack-max-percent", cl::Hidden, cl::init(80),
    cl::desc("Share of calls that reach the shadow above which a function "
             "saves on entry"));

namespace {

class Planner {
public:
  Planner(const x86::ISA &X86, MachineFunction &MF,
          const x86::FrameOffsets &Frame, const Hazards &Found)
      : X86(X86), MF(MF), Frame(Frame), Found(Found), Usable(X86.usableIn(MF)) {
  }

  /// Returns no plan if some transfer cannot be emitted.
  std::optional<Plan> run(bool UseRegister) const;

private:
  BlockSet select(const BlockSet &Among,
                  function_ref<bool(const Effects &)> Wanted) const;
  BlockSet findExposed() const;
  MCRegister chooseKeeper(const BlockSet &Exposed) const;
  BlockSet findKept(const BlockSet &Exposed, MCRegister Keeper) const;
  bool addTransfers(Plan &P, MachineBasicBlock &Target) const;
  bool canEmit(const Plan &P, const Transfer &T) const;

  const x86::ISA &X86;
  MachineFunction &MF;
  const x86::FrameOffsets &Frame;
  const Hazards &Found;
  x86::RegSet Usable;
};

} // namespace

static BlockSet without(BlockSet Set, const BlockSet &Removed) {
  return Set.reset(Removed);
}

BlockSet Planner::select(const BlockSet &Among,
                         function_ref<bool(const Effects &)> Wanted) const {
  BlockSet Result(Among.size());
  for (unsigned Number : Among.set_bits())
    Result[Number] = Wanted(Found.of(*MF.getBlockNumbered(Number)));
  return Result;
}

/// The blocks that need a copy: all but those on the way to an exit that no
/// hazard can precede.
BlockSet Planner::findExposed() const {
  const BlockSet &All = Found.returning();
  BlockSet Hazardous =
      select(All, [](const Effects &E) { return E.Worst != Hazard::None; });
  BlockSet Tainted = reach(MF, Hazardous, Direction::Forward, All);
  return without(All, reach(MF, without(Found.exits(), Tainted),
                            Direction::Backward, All));
}

/// The register that the fewest blocks have another use for.
MCRegister Planner::chooseKeeper(const BlockSet &Exposed) const {
  MCRegister Best;
  unsigned BestConflicts = ~0U;
  for (x86::RegSet Left = Usable; Left;) {
    MCRegister Reg = X86.take(Left);
    unsigned Conflicts = select(Exposed, [&](const Effects &E) {
                           return E.Touched & X86.setOf(Reg);
                         }).count();
    if (Conflicts < BestConflicts)
      std::tie(Best, BestConflicts) = {Reg, Conflicts};
  }
  return Best;
}

/// The exposed blocks in which the copy can stay in \p Keeper.
BlockSet Planner::findKept(const BlockSet &Exposed, MCRegister Keeper) const {
  BlockSet Conflicts = select(Exposed, [&](const Effects &E) {
    return E.Worst == Hazard::Opaque || (E.Touched & X86.setOf(Keeper));
  });
  // Between two conflicts the copy stays in the shadow, so one call of the
  // function saves and reloads at most once.
  BlockSet Between = reach(MF, Conflicts, Direction::Forward, Exposed);
  Between &= reach(MF, Conflicts, Direction::Backward, Exposed);

  // The register pays only on a path that avoids the shadow altogether.
  BlockSet Free = without(Found.returning(), Between);
  BlockSet Entry(Free.size());
  Entry.set(MF.front().getNumber());
  BlockSet Kept = reach(MF, Entry, Direction::Forward, Free);
  Kept &= reach(MF, Found.exits(), Direction::Backward, Free);
  Kept &= Exposed;
  return Kept;
}

bool Planner::canEmit(const Plan &P, const Transfer &T) const {
  if (T.Target->isEHPad() ||
      any_of(T.Sources, [&](const MachineBasicBlock *Source) {
        return !canSplitEdge(X86, *Source, *T.Target);
      }))
    return false;
  if (T.From != Place::Shadow && T.To != Place::Shadow)
    return true;
  if (T.Target->isLiveIn(X86.EFLAGS))
    return false;
  // A reload computes the slot's address in the keeper. A save needs one
  // register for the address and one for the value, which may be the keeper.
  x86::RegSet Free = Usable & ~X86.liveInto(*T.Target);
  if (T.From == Place::Register)
    Free |= X86.setOf(P.Keeper);
  return T.From == Place::Shadow || popcount(Free) >= 2;
}

bool Planner::addTransfers(Plan &P, MachineBasicBlock &Target) const {
  for (Place From : {Place::Stack, Place::Register, Place::Shadow}) {
    if (From == P.of(Target))
      continue;
    Transfer T = {From, P.of(Target), &Target, {}, {}};
    for (MachineBasicBlock *Pred : Target.predecessors())
      if (P.of(*Pred) == From)
        T.Sources.push_back(Pred);
    if (T.Sources.empty())
      continue;
    if (T.Sources.size() == Target.pred_size())
      T.Sources.clear();

    auto Slot = Frame.returnSlot(Frame.atStartOf(Target));
    if (!Slot || !canEmit(P, T))
      return false;
    T.ReturnSlot = *Slot;
    P.Transfers.push_back(std::move(T));
  }
  return true;
}

std::optional<Plan> Planner::run(bool UseRegister) const {
  Plan P;
  P.Places.assign(MF.getNumBlockIDs(), Place::Stack);
  BlockSet Exposed = findExposed();
  for (unsigned Number : Exposed.set_bits())
    P.Places[Number] = Place::Shadow;

  if (UseRegister && Exposed.any())
    P.Keeper = chooseKeeper(Exposed);
  if (P.Keeper) {
    BlockSet Kept = findKept(Exposed, P.Keeper);
    for (unsigned Number : Kept.set_bits())
      P.Places[Number] = Place::Register;
  }

  for (unsigned Number : Exposed.set_bits())
    if (!addTransfers(P, *MF.getBlockNumbered(Number)))
      return std::nullopt;
  return P;
}

/// The estimated share of calls that save to the shadow.
static double shadowShare(const Plan &P, const MachineBlockFrequencyInfo &BFI) {
  double Share = 0;
  for (const Transfer &T : P.Transfers) {
    if (T.To != Place::Shadow)
      continue;
    for (const MachineBasicBlock *Pred : T.Target->predecessors())
      if (P.of(*Pred) == T.From)
        Share += BFI.getBlockFreqRelativeToEntryBlock(Pred) *
                 BFI.getMBPI()->getEdgeProbability(Pred, T.Target).toDouble();
  }
  return Share;
}

/// Whether \p P is better than saving on entry.
static bool
isProfitable(const MachineFunction &MF, const Plan &P,
             function_ref<const MachineBlockFrequencyInfo &()> Frequencies) {
  size_t Sites = count_if(P.Transfers, [](const Transfer &T) {
    return T.From == Place::Shadow || T.To == Place::Shadow;
  });
  // A single site is the save that the entry would otherwise have.
  if (Sites <= 1)
    return true;
  return !MF.getFunction().hasOptSize() && Sites <= MaxShadowTransfers &&
         shadowShare(P, Frequencies()) * 100 <= MaxShadowPercent;
}

Plan shadowstack::planEverywhere(const MachineFunction &MF) {
  Plan P;
  P.Places.assign(MF.getNumBlockIDs(), Place::Shadow);
  return P;
}

Plan shadowstack::planCheapest(
    const x86::ISA &X86, MachineFunction &MF, const x86::FrameOffsets &Frame,
    const Hazards &Found,
    function_ref<const MachineBlockFrequencyInfo &()> Frequencies) {
  Planner Search(X86, MF, Frame, Found);
  for (bool UseRegister : {true, false})
    if (std::optional<Plan> P = Search.run(UseRegister))
      if (isProfitable(MF, *P, Frequencies))
        return std::move(*P);
  return planEverywhere(MF);
}
