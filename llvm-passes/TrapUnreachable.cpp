//===- TrapUnreachable.cpp - Trap where control cannot go on --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TrapUnreachable.h"
#include "Support/Registry.h"
#include "X86/Builder.h"
#include "X86/MachinePass.h"

using namespace llvm;
using namespace backstop;

namespace {
class TrapUnreachablePass : public x86::MachinePass {
public:
  static char ID;
  TrapUnreachablePass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachinePass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

/// Whether \p MBB runs into code that is not its successor.
static bool fallsOffEnd(const MachineBasicBlock &MBB) {
  auto Last = MBB.getLastNonDebugInstr();
  if (Last != MBB.end() && (Last->isTerminator() || Last->getDesc().isTrap()))
    return false;
  return all_of(MBB.successors(),
                [](const MachineBasicBlock *Next) { return Next->isEHPad(); });
}

bool TrapUnreachablePass::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  // A naked function may be meant to run on, or to have an exact size.
  if (!isAnyRequested(*F.getParent()) || !x86::isSupportedTarget(MF) ||
      F.hasFnAttribute(Attribute::Naked))
    return false;
  bool Changed = false;
  for (MachineBasicBlock &MBB : MF) {
    if (!fallsOffEnd(MBB))
      continue;
    x86::Builder(isaOf(MF), MBB, MBB.end(), MBB.findPrevDebugLoc(MBB.end()))
        .trap();
    Changed = true;
  }
  return Changed;
}

char TrapUnreachablePass::ID = 0;
char &backstop::TrapUnreachablePassID = TrapUnreachablePass::ID;

static RegisterPass<TrapUnreachablePass> Register("backstop-trap-unreachable",
                                                  "Backstop Trap Unreachable");
