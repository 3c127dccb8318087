//===- UnwindRules.cpp - Keep the unwind table exact ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/UnwindRules.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

void x86::markRegistersRestored(const ISA &X86, MachineBasicBlock &MBB,
                                MachineBasicBlock::iterator Where) {
  const MachineFunction &MF = *MBB.getParent();
  if (!MF.needsFrameMoves())
    return;
  CFIInstBuilder CFI(MBB, Where, MachineInstr::NoFlags);
  if (MF.getSubtarget().getFrameLowering()->hasFP(MF))
    CFI.buildRestore(X86.RBP);
  for (const CalleeSavedInfo &Saved : MF.getFrameInfo().getCalleeSavedInfo())
    CFI.buildRestore(Saved.getReg());
}

FrameBase::FrameBase(const ISA &X86, const MachineFunction &MF)
    : DwarfRSP(MF.getSubtarget().getRegisterInfo()->getDwarfRegNum(
          X86.RSP, /*isEH=*/true)),
      AtStart(MF.getNumBlockIDs()) {
  // Without a table there is nothing to tell.
  if (!MF.needsFrameMoves())
    return;
  BitVector Seen(MF.getNumBlockIDs());
  SmallVector<std::pair<const MachineBasicBlock *, bool>> Work = {
      {&MF.front(), true}};
  while (!Work.empty()) {
    auto [MBB, IsRSP] = Work.pop_back_val();
    if (Seen[MBB->getNumber()])
      continue;
    Seen.set(MBB->getNumber());
    AtStart[MBB->getNumber()] = IsRSP;
    for (const MachineInstr &MI : *MBB)
      step(MI, IsRSP);
    for (const MachineBasicBlock *Next : MBB->successors())
      Work.emplace_back(Next, IsRSP);
  }
}

void FrameBase::step(const MachineInstr &MI, bool &IsRSP) const {
  if (!MI.isCFIInstruction())
    return;
  const MCCFIInstruction &Rule =
      MI.getMF()->getFrameInstructions()[MI.getOperand(0).getCFIIndex()];
  if (Rule.getOperation() == MCCFIInstruction::OpDefCfa ||
      Rule.getOperation() == MCCFIInstruction::OpDefCfaRegister)
    IsRSP = Rule.getRegister() == DwarfRSP;
}
