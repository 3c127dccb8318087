//===- XOMPass.cpp - Execute-only code ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/XOMPass.h"
#include "RangeChecks/Sharing.h"
#include "Support/Diagnostics.h"
#include "Support/FunctionRecords.h"
#include "X86/MachinePass.h"
#include "XOM/Exemptions.h"
#include "XOM/Outcome.h"
#include "XOM/Prepare.h"
#include "XOM/Request.h"
#include "abi/Kernel.h"
#include "abi/Symbols.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::xom;

namespace {
class XOMPass : public x86::MachinePass {
public:
  static char ID;
  XOMPass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<FunctionRecords>();
    AU.addRequired<LazyMachineBlockFrequencyInfoPass>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachinePass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Expected<ranges::Counts> check(MachineFunction &MF, const Settings &Wanted);
};
} // namespace

static bool isTwoSided(const Function &F, const Settings &Wanted) {
  return Wanted.usesRuntime() && needsTwoSidedChecks(*F.getParent());
}

/// Some of the tables that a kernel guards with its code are writable.
static ranges::Region kernelRegion() {
  ranges::Region Code;
  Code.Start = kernel::CodeStart;
  Code.SlowPath = kernel::CheckRead;
  Code.GSLimit = kernel::PerCPULimit;
  Code.GSSlowPath = kernel::CheckPerCPURead;
  Code.GuardsReads = true;
  return Code;
}

static ranges::Region codeRegion(const Function &F, const Settings &Wanted) {
  if (isInKernel(F))
    return kernelRegion();
  ranges::Region Code = {symbols::XOMBound};
  if (isTwoSided(F, Wanted)) {
    Code.Start = symbols::XOMStart;
    Code.Size = symbols::XOMSize;
  }
  Code.SlowPath = F.getFnAttribute(SlowPathAttr).getValueAsString();
  if (Wanted.usesRuntime())
    Code.AddGSBase = symbols::XOMAddGSBase;
  Code.GuardsReads = Code.IsReadOnly = true;
  return Code;
}

Expected<ranges::Counts> XOMPass::check(MachineFunction &MF,
                                        const Settings &Wanted) {
  if (!x86::isSupportedTarget(MF))
    return createStringError("the target is not x86-64 Linux");
  ranges::Region Code = codeRegion(MF.getFunction(), Wanted);
  if (!MF.getFunction().hasFnAttribute(SlowPathAttr))
    return createStringError(
        "its frame was laid out without Backstop's plugin");
  ranges::acceptOffer(MF.getFunction(), Code);
  return ranges::insertChecks(
      isaOf(MF), MF,
      {Code, Wanted.Effort, isSignatureLoad, [&]() -> const auto & {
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
