//===- Verifier.cpp - Prove that each instruction has its stack -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Verifier.h"
#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Toggles.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static bool names(const x86::ISA &X86, const MachineInstr &MI, MCRegister Reg) {
  return any_of(MI.operands(), [&](const MachineOperand &MO) {
    return MO.isReg() && X86.wholeOf(MO.getReg()) == Reg;
  });
}

static bool isAllowed(const x86::ISA &X86, const MachineInstr &MI,
                      bool OnData) {
  if (emitsNoCode(MI) || isAnchorCode(MI))
    return true;
  if (MI.isCall() ? isSplitCall(X86, MI) : MI.isReturn())
    return !OnData;
  if (OnData)
    return !MI.isReturn() && !names(X86, MI, X86.R14);
  return !MI.isCall() && !MI.isInlineAsm() && !names(X86, MI, X86.RSP);
}

Error splitstack::verify(const x86::ISA &X86, const MachineFunction &MF) {
  std::vector<std::optional<bool>> StartsOnData(MF.getNumBlockIDs());
  SmallVector<std::pair<const MachineBasicBlock *, bool>> Work = {
      {&MF.front(), false}};
  while (!Work.empty()) {
    auto [MBB, OnData] = Work.pop_back_val();
    std::optional<bool> Known =
        std::exchange(StartsOnData[MBB->getNumber()], OnData);
    if (Known && Known != OnData)
      return createStringError("block " + Twine(MBB->getNumber()) +
                               " is entered on both stacks");
    if (Known)
      continue;
    for (const MachineInstr &MI : *MBB) {
      if (isStackExchange(X86, MI))
        OnData = !OnData;
      else if (!isAllowed(X86, MI, OnData))
        return createStringError(
            MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode()) +
            " in block " + Twine(MBB->getNumber()) + " runs on the " +
            (OnData ? "data" : "return") + " stack");
      // An asm goto skips the rest of its block.
      if (MI.getOpcode() == TargetOpcode::INLINEASM_BR)
        for (const MachineOperand &MO : MI.operands())
          if (MO.isMBB())
            Work.emplace_back(MO.getMBB(), OnData);
    }
    // An exception comes out of a split call.
    for (const MachineBasicBlock *Next : MBB->successors())
      Work.emplace_back(Next, OnData && !Next->isEHPad());
  }
  return Error::success();
}

namespace {
struct VerifierPass : MachineFunctionPass {
  static char ID;
  VerifierPass() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (Error E = verify(x86::ISA(MF.getSubtarget()), MF))
      MF.getFunction().getContext().emitError(MF.getName() + ": " +
                                              toString(std::move(E)));
    return false;
  }
};
} // namespace

char VerifierPass::ID = 0;

static RegisterPass<VerifierPass> Registration("backstop-splitstack-verify",
                                               "Backstop Split Stack Verifier");
