//===- XOMPass.cpp - Execute-only code ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/XOMPass.h"
#include "RangeChecks/Sharing.h"
#include "Support/Diagnostics.h"
#include "Support/FunctionRecords.h"
#include "XOM/Exemptions.h"
#include "XOM/Outcome.h"
#include "XOM/Prepare.h"
#include "XOM/Request.h"
#include "abi/Symbols.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;

namespace {
class XOMPass : public MachineFunctionPass {
public:
  static char ID;
  XOMPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<FunctionRecords>();
    AU.addRequired<LazyMachineBlockFrequencyInfoPass>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool doFinalization(Module &) override {
    Engine.reset();
    return false;
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Expected<ranges::Counts> check(MachineFunction &MF, const Settings &Wanted);

  std::unique_ptr<ranges::Engine> Engine;
};
} // namespace

static bool isTwoSided(const Function &F, const Settings &Wanted) {
  return !Wanted.Freestanding && needsTwoSidedChecks(*F.getParent());
}

static ranges::Region codeRegion(const Function &F, const Settings &Wanted) {
  ranges::Region Code = {symbols::XOMBound};
  if (isTwoSided(F, Wanted)) {
    Code.Start = symbols::XOMStart;
    Code.Size = symbols::XOMSize;
  }
  Code.SlowPath = F.getFnAttribute(SlowPathAttr).getValueAsString();
  if (!Wanted.Freestanding)
    Code.AddGSBase = symbols::XOMAddGSBase;
  Code.GuardsReads = true;
  return Code;
}

Expected<ranges::Counts> XOMPass::check(MachineFunction &MF,
                                        const Settings &Wanted) {
  if (!x86::isSupportedTarget(MF))
    return createStringError("the target is not x86-64 Linux");
  ranges::Region Code = codeRegion(MF.getFunction(), Wanted);
  if (Code.SlowPath.empty())
    return createStringError(
        "its frame was laid out without Backstop's plugin");
  ranges::acceptOffer(MF.getFunction(), Code);
  if (!Engine)
    Engine = std::make_unique<ranges::Engine>(MF.getSubtarget());
  return Engine->insertChecks(
      MF, {Code, Wanted.Effort, isSignatureLoad, [&]() -> const auto & {
             return getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI();
           }});
}

bool XOMPass::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!isRequested(*F.getParent()) || F.hasFnAttribute(ThunkAttr))
    return false;
  Settings Wanted = settingsOf(F);
  Outcome Result = outcomeOf(F, Wanted);
  ranges::Counts Emitted;
  if (Result == Outcome::Checked) {
    if (Error E = check(MF, Wanted).moveInto(Emitted)) {
      refuse(F, Name, toString(std::move(E)));
      return false;
    }
  }
  emitRemarks(getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE(), MF,
              Result, Emitted);
  getAnalysis<FunctionRecords>().add(
      F, {Mechanism::XOM, to_underlying(Result),
          recordFlags(Wanted, isTwoSided(F, Wanted))});
  return Emitted.Checks;
}

char XOMPass::ID = 0;
char &xom::MachinePassID = XOMPass::ID;

static RegisterPass<XOMPass> Registration("backstop-xom-mir",
                                          "Backstop Execute-Only Code");
