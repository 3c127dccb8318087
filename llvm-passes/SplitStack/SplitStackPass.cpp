//===- SplitStackPass.cpp - The split stack -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/SplitStackPass.h"
#include "RangeChecks/Sharing.h"
#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Entries.h"
#include "SplitStack/Frame.h"
#include "SplitStack/Isolation.h"
#include "SplitStack/NativeEntry.h"
#include "SplitStack/Outcome.h"
#include "SplitStack/Verifier.h"
#include "Support/Diagnostics.h"
#include "Support/FunctionRecords.h"
#include "X86/MachinePass.h"
#include "X86/Needs.h"
#include "abi/Sections.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

namespace {

/// The frequencies of a function's blocks as they are now. The pass manager's
/// would not know the blocks that this pass has added.
struct Frequencies {
  explicit Frequencies(MachineFunction &MF)
      : Dominators(MF), Loops(Dominators) {
    Blocks.calculate(MF, Probabilities, Loops);
  }

  MachineDominatorTree Dominators;
  MachineLoopInfo Loops;
  MachineBranchProbabilityInfo Probabilities;
  MachineBlockFrequencyInfo Blocks;
};

class SplitStackPass : public x86::MachinePass {
public:
  static char ID;
  SplitStackPass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<FunctionRecords>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachinePass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Error isolate(MachineFunction &MF, ranges::Counts &Result);
  Error protect(MachineFunction &MF, const Settings &Wanted, Emitted &Result);
};

} // namespace

/// Why \p MF can be neither protected nor skipped, or an empty string.
static StringRef findObstacle(const MachineFunction &MF) {
  using x86::Need;
  static constexpr Need Needs[] = {Need::SupportedTarget,
                                   Need::AlignedStack,
                                   Need::RedZone,
                                   Need::OneStack,
                                   Need::FixedReturnAddress,
                                   Need::UnreadReturnAddress,
                                   Need::FreeR11,
                                   Need::FinalLayout,
                                   Need::SingleEntry};
  if (StringRef Unmet = findUnmetNeed(MF, Needs); !Unmet.empty())
    return Unmet;
  if (MF.getTarget().getCodeModel() == CodeModel::Large &&
      outcomeOf(MF.getFunction()) == Outcome::OneEntry &&
      !MF.getFunction().hasFnAttribute(ThunkAttr))
    return "its module does not record that the code model is large";
  return {};
}

/// The linker gathers these sections, so that an indirect call can tell a
/// protected function by its address.
static void moveToSplitSection(Function &F) {
  F.setSectionPrefix(
      (Twine(sections::SplitPrefix) + "." + F.getSectionPrefix().value_or(""))
          .str());
}

Error SplitStackPass::isolate(MachineFunction &MF, ranges::Counts &Result) {
  if (ranges::wasOfferAccepted(MF.getFunction()))
    return Error::success();
  Frequencies Known(MF);
  return ranges::insertChecks(isaOf(MF), MF,
                              {returnStacks(MF.getFunction()),
                               ranges::Level::Full, nullptr,
                               [&]() -> const auto & { return Known.Blocks; }})
      .moveInto(Result);
}

Error SplitStackPass::protect(MachineFunction &MF, const Settings &Wanted,
                              Emitted &Result) {
  if (StringRef Obstacle = findObstacle(MF); !Obstacle.empty())
    return createStringError(Obstacle);
  const x86::ISA &X86 = isaOf(MF);
  if (MF.getRegInfo().isPhysRegUsed(X86.R14, /*SkipRegMaskTest=*/true))
    return createStringError("it has a use of its own for r14");

  if (Wanted.isIsolated())
    if (Error E = isolate(MF, Result.Isolation))
      return E;
  touchFrame(X86, MF);
  Anchor Kind = anchorOf(X86, MF);
  Result.IsAnchored = Kind != Anchor::None;
  if (Error E = followAnchor(X86, MF, Kind))
    return E;
  if (Error E = routeCalls(X86, MF))
    return E;
  std::optional<Frequencies> Known;
  Toggles Placed =
      placeToggles(X86, MF, Wanted.Toggles, Kind,
                   [&]() -> const auto & { return Known.emplace(MF).Blocks; });
  Result.Toggles = Placed.Count;
  UnwindTable Table(X86, MF);
  moveFrameToR14(X86, MF, Placed, Kind, Table);
  if (Error E = verify(X86, MF))
    return E;
  if (outcomeOf(MF.getFunction()) == Outcome::TwoEntries)
    addNativeEntry(X86, MF, Table);
  return Error::success();
}

bool SplitStackPass::runOnMachineFunction(MachineFunction &MF) {
  Function &F = MF.getFunction();
  std::optional<Outcome> Result = outcomeOf(F);
  if (!Result)
    return false;
  bool IsThunk = F.hasFnAttribute(ThunkAttr);
  Settings Wanted = IsThunk ? Settings() : settingsOf(F);
  Emitted What;
  if (!isProtected(F)) {
    Wanted = {};
  } else if (Error E = protect(MF, Wanted, What)) {
    refuse(F, Name, toString(std::move(E)));
    return true;
  } else {
    moveToSplitSection(F);
    markSplitEntriesAsLabels(MF);
  }
  if (IsThunk)
    return true;
  emitRemarks(getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE(), MF,
              *Result, What);
  getAnalysis<FunctionRecords>().add(F, {Mechanism::SplitStack,
                                         to_underlying(*Result),
                                         recordFlags(Wanted, What)});
  return true;
}

char SplitStackPass::ID = 0;
char &splitstack::MachinePassID = SplitStackPass::ID;

static RegisterPass<SplitStackPass> Registration("backstop-splitstack-mir",
                                                 "Backstop Split Stack");
