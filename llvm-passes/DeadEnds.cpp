//===- DeadEnds.cpp - Trap where control cannot go on ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeadEnds.h"
#include "ModulePasses.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;
using namespace backstop;

namespace {
class DeadEndsPass : public MachineFunctionPass {
public:
  static char ID;
  DeadEndsPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  std::unique_ptr<x86::ISA> X86;
};
} // namespace

/// Whether \p MBB runs into code that is not its successor.
static bool isOpenEnded(const MachineBasicBlock &MBB) {
  auto Last = MBB.getLastNonDebugInstr();
  if (Last != MBB.end() && (Last->isTerminator() || Last->getDesc().isTrap()))
    return false;
  return all_of(MBB.successors(),
                [](const MachineBasicBlock *Next) { return Next->isEHPad(); });
}

bool DeadEndsPass::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  // A naked function may be meant to run on, or to have an exact size.
  if (!isAnyRequested(*F.getParent()) || !x86::isSupportedTarget(MF) ||
      F.hasFnAttribute(Attribute::Naked))
    return false;
  bool Changed = false;
  for (MachineBasicBlock &MBB : MF) {
    if (!isOpenEnded(MBB))
      continue;
    if (!X86)
      X86 = std::make_unique<x86::ISA>(MF.getSubtarget());
    x86::Builder(*X86, MBB, MBB.end(), MBB.findPrevDebugLoc(MBB.end())).trap();
    Changed = true;
  }
  return Changed;
}

char DeadEndsPass::ID = 0;
char &backstop::DeadEndsPassID = DeadEndsPass::ID;

static RegisterPass<DeadEndsPass> Register("backstop-dead-ends",
                                           "Backstop Dead Ends");
