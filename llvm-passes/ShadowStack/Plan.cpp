//===- Plan.cpp - Where the trusted return address lives ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Plan.h"
#include "X86/Blocks.h"
#include "X86/Stores.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

// Trades speed against size. No value weakens the protection.
static cl::opt<double> SiteCost(
    "backstop-shadowstack-site-cost", cl::Hidden, cl::init(0.03),
    cl::desc("Share of a function's calls that must avoid the shadow to pay "
             "for the code of one more save or reload"));

/// If more blocks than this would each have to take the first copy of the
/// return address, the entry takes it instead.
static constexpr int MaxFirstCopies = 4;

namespace {

/// How to treat the blocks in which no register can hold the copy.
enum class Strategy {
  /// Stay in the shadow from the first such block to the last.
  SaveOnce,
  /// Go back to the register after each, for functions with several slow paths.
  SaveAroundEach,
  /// Use no register, which needs the fewest transfers.
  NoRegister,
};

class Planner {
public:
  Planner(const x86::ISA &X86, MachineFunction &MF,
          const x86::FrameOffsets &Frame, const Hazards &Found,
          const Settings &Wanted)
      : X86(X86), MF(MF), Frame(Frame), Found(Found), Wanted(Wanted),
        Usable(X86.usableIn(MF)), Exposed(findExposed()),
        CopyReg(chooseCopyReg()) {}

  /// Returns no plan if some transfer cannot be emitted.
  std::optional<Plan> run(Strategy How) const;

private:
  BlockSet select(const BlockSet &Among,
                  function_ref<bool(const Effects &)> Matches) const;
  BlockSet findExposed() const;
  MCRegister chooseCopyReg() const;
  BlockSet findKept(Strategy How) const;
  bool addTransfers(Plan &P, MachineBasicBlock &Target) const;
  bool canEmit(const Transfer &T) const;

  const x86::ISA &X86;
  MachineFunction &MF;
  const x86::FrameOffsets &Frame;
  const Hazards &Found;
  const Settings &Wanted;
  x86::RegSet Usable;
  BlockSet Exposed;
  MCRegister CopyReg;
};

} // namespace

static BlockSet without(BlockSet Set, const BlockSet &Removed) {
  return Set.reset(Removed);
}

BlockSet Planner::select(const BlockSet &Among,
                         function_ref<bool(const Effects &)> Matches) const {
  BlockSet Result(Among.size());
  for (unsigned Number : Among.set_bits())
    Result[Number] = Matches(Found.of(*MF.getBlockNumbered(Number)));
  return Result;
}

/// The blocks that need a copy: all but those on the way to an exit that no
/// hazard can precede.
BlockSet Planner::findExposed() const {
  const BlockSet &All = Found.returning();
  if (Wanted.expectsRaces())
    return All;
  BlockSet Hazardous =
      select(All, [](const Effects &E) { return E.Worst != Hazard::None; });
  BlockSet Tainted = reach(MF, Hazardous, Direction::Forward, All);
  BlockSet Clean =
      reach(MF, without(Found.exits(), Tainted), Direction::Backward, All);
  assert(!Clean.anyCommon(Tainted) &&
         "a block that a hazard can precede must not trust the stack");
  BlockSet Result = without(All, Clean);

  // Each way out of the clean blocks has to take a copy.
  auto Entries = count_if(Result.set_bits(), [&](unsigned Number) {
    return any_of(MF.getBlockNumbered(Number)->predecessors(),
                  [&](const auto *Pred) { return Clean[Pred->getNumber()]; });
  });
  return Entries <= MaxFirstCopies ? Result : All;
}

/// The register that the fewest exposed blocks have another use for.
MCRegister Planner::chooseCopyReg() const {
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

/// The exposed blocks in which the copy can stay in the copy register.
BlockSet Planner::findKept(Strategy How) const {
  BlockSet Conflicts = select(Exposed, [&](const Effects &E) {
    return E.Worst == Hazard::Opaque || (E.Touched & X86.setOf(CopyReg));
  });
  if (How == Strategy::SaveOnce) {
    BlockSet After = reach(MF, Conflicts, Direction::Forward, Exposed);
    Conflicts = reach(MF, Conflicts, Direction::Backward, After);
  }

  // The register pays only on a path that avoids the shadow altogether.
  BlockSet Free = without(Found.returning(), Conflicts);
  BlockSet Entry(Free.size());
  Entry.set(MF.front().getNumber());
  BlockSet Kept = reach(MF, Entry, Direction::Forward, Free);
  Kept &= reach(MF, Found.exits(), Direction::Backward, Free);
  assert(
      select(Kept, [](const Effects &E) { return E.Worst == Hazard::Opaque; })
          .none() &&
      "unknown code could spill the register that holds the trusted copy");
  Kept &= Exposed;
  return Kept;
}

bool Planner::canEmit(const Transfer &T) const {
  if (T.Target->isEHPad() ||
      (!T.Sources.empty() && !canSplitEdges(X86, T.Sources, *T.Target)))
    return false;
  if (T.From != Place::Shadow && T.To != Place::Shadow)
    return true;
  // Kernel code leaves the flags alone, and needs a register only for the
  // value.
  if (Wanted.InKernel)
    return T.From != Place::Stack || (Usable & ~X86.liveInto(*T.Target));
  if (T.Target->isLiveIn(X86.EFLAGS))
    return false;
  // The stubs are called, which would overwrite a leaf's red zone. They also
  // take r11, whose value another pass may have to keep out of memory.
  if (Wanted.Traditional)
    return MF.getFrameInfo().adjustsStack() && !T.Target->isLiveIn(X86.R11);
  // One register holds the value, and may be the copy register. Another holds
  // the slot's address, unless a reload can use the copy register for that too.
  x86::RegSet Free = Usable & ~X86.liveInto(*T.Target);
  if (T.From != Place::Stack)
    Free |= X86.setOf(CopyReg);
  return popcount(Free) >= (T.From == Place::Shadow && !Wanted.Zero ? 1 : 2);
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
    // Once a hazard has run, rbp may have come back from a corrupted frame.
    if (!Slot || (From != Place::Stack && Slot->Base != X86.RSP) || !canEmit(T))
      return false;
    T.ReturnSlot = *Slot;
    P.Transfers.push_back(std::move(T));
  }
  return true;
}

std::optional<Plan> Planner::run(Strategy How) const {
  // The runtime takes a second push for a new frame, and would forget a fibre
  // whose stack lies in this one.
  if (How == Strategy::SaveAroundEach && Wanted.Traditional &&
      MF.getFrameInfo().getStackSize() > x86::LargestNonStack)
    return std::nullopt;

  Plan P;
  P.Places.assign(MF.getNumBlockIDs(), Place::Stack);
  for (unsigned Number : Exposed.set_bits())
    P.Places[Number] = Place::Shadow;

  if (How != Strategy::NoRegister && CopyReg) {
    BlockSet Kept = findKept(How);
    if (Kept.any())
      P.CopyReg = CopyReg;
    for (unsigned Number : Kept.set_bits())
      P.Places[Number] = Place::Register;
  }

  for (unsigned Number : Exposed.set_bits())
    if (!addTransfers(P, *MF.getBlockNumbered(Number)))
      return std::nullopt;
  return P;
}

/// The estimated saves per call.
static double savesOf(const Plan &P, const MachineBlockFrequencyInfo &BFI) {
  double Saves = 0;
  for (const Transfer &T : P.Transfers) {
    if (T.To != Place::Shadow)
      continue;
    for (const MachineBasicBlock *Pred : T.Target->predecessors())
      if (P.of(*Pred) == T.From)
        Saves += BFI.getBlockFreqRelativeToEntryBlock(Pred) *
                 BFI.getMBPI()->getEdgeProbability(Pred, T.Target).toDouble();
  }
  return Saves;
}

/// The charge, in saves per call, for more code than one save on entry.
static double sizeCostOf(const MachineFunction &MF, const Plan &P) {
  auto Sites = count_if(P.Transfers, [](const Transfer &T) {
    return T.From == Place::Shadow || T.To == Place::Shadow;
  });
  return (Sites - 1) * (MF.getFunction().hasOptSize() ? 1.0 : SiteCost);
}

Plan shadowstack::planEverywhere(const MachineFunction &MF) {
  Plan P;
  P.Places.assign(MF.getNumBlockIDs(), Place::Shadow);
  return P;
}

Plan shadowstack::planCheapest(
    const x86::ISA &X86, MachineFunction &MF, const x86::FrameOffsets &Frame,
    const Hazards &Found, const Settings &Wanted,
    function_ref<const MachineBlockFrequencyInfo &()> Frequencies) {
  Planner Search(X86, MF, Frame, Found, Wanted);
  Plan Best = planEverywhere(MF);
  double BestCost = 1;
  for (Strategy How :
       {Strategy::SaveOnce, Strategy::SaveAroundEach, Strategy::NoRegister}) {
    std::optional<Plan> P = Search.run(How);
    if (!P || P->of(MF.front()) == Place::Shadow)
      continue;
    if (!P->uses(Place::Shadow))
      return std::move(*P);
    double Cost = sizeCostOf(MF, *P);
    if (Cost >= BestCost)
      continue;
    P->SavesPerCall = savesOf(*P, Frequencies());
    Cost += P->SavesPerCall;
    if (Cost < BestCost) {
      Best = std::move(*P);
      BestCost = Cost;
    }
  }
  return Best;
}
