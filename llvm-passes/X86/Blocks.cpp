//===- Blocks.cpp - Edit a finished control-flow graph --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/LivePhysRegs.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

MachineBasicBlock &x86::createBlockAfter(MachineBasicBlock &Previous) {
  MachineFunction &MF = *Previous.getParent();
  MachineBasicBlock *New = MF.CreateMachineBasicBlock();
  MF.insert(std::next(Previous.getIterator()), New);
  return *New;
}

static void computeLiveIns(MachineBasicBlock &MBB) {
  LivePhysRegs Live;
  computeAndAddLiveIns(Live, MBB);
}

MachineBasicBlock &x86::splitBefore(MachineBasicBlock &MBB,
                                    MachineBasicBlock::iterator First) {
  MachineBasicBlock &Rest = createBlockAfter(MBB);
  Rest.splice(Rest.end(), &MBB, First, MBB.end());
  Rest.transferSuccessors(&MBB);
  MBB.addSuccessor(&Rest, BranchProbability::getOne());
  computeLiveIns(Rest);
  return Rest;
}

MachineBasicBlock::iterator x86::firstInsertionPoint(const ISA &X86,
                                                     MachineBasicBlock &MBB) {
  MachineBasicBlock::iterator Point = MBB.begin();
  for (MachineInstr &MI : MBB) {
    unsigned Opcode = MI.getOpcode();
    if (Opcode == X86.ENDBR64 || Opcode == TargetOpcode::FENTRY_CALL ||
        Opcode == TargetOpcode::PATCHABLE_FUNCTION_ENTER ||
        Opcode == TargetOpcode::PATCHABLE_OP)
      Point = std::next(MachineBasicBlock::iterator(MI));
    else if (!MI.isDebugInstr())
      break;
  }
  return Point;
}

bool x86::canSplitEdge(const ISA &X86, const MachineBasicBlock &From,
                       const MachineBasicBlock &To) {
  return !To.isEHPad() && !To.isInlineAsmBrIndirectTarget() &&
         all_of(From.terminators(), [&](const MachineInstr &MI) {
           return MI.getOpcode() == X86.JCC_1 || MI.getOpcode() == X86.JMP_1;
         });
}

static bool fallsThrough(const MachineBasicBlock &MBB) {
  auto Last = MBB.getLastNonDebugInstr();
  return Last == MBB.end() || !Last->isBarrier();
}

MachineBasicBlock &x86::splitEdges(const ISA &X86,
                                   ArrayRef<MachineBasicBlock *> From,
                                   MachineBasicBlock &To) {
  // Right before the target the new block needs no jump, but it can go there
  // only if no other edge falls into the target.
  MachineBasicBlock &Previous = *To.getPrevNode();
  bool Inline = is_contained(From, &Previous) || !Previous.isSuccessor(&To) ||
                !fallsThrough(Previous);
  MachineBasicBlock &New =
      createBlockAfter(Inline ? Previous : To.getParent()->back());
  for (MachineBasicBlock *Pred : From)
    Pred->ReplaceUsesOfBlockWith(&To, &New);
  for (const auto &LiveIn : To.liveins())
    New.addLiveIn(LiveIn);
  if (Inline)
    New.addSuccessor(&To, BranchProbability::getOne());
  else
    Builder(X86, New, New.end()).jump(To);
  return New;
}

MachineInstr &x86::expandConditionalTailCall(const ISA &X86, MachineInstr &MI) {
  MachineBasicBlock &MBB = *MI.getParent();
  MachineFunction &MF = *MBB.getParent();
  MachineBasicBlock &Taken = createBlockAfter(MF.back());

  auto Call = Builder(X86, Taken, Taken.end(), MI.getDebugLoc())
                  .build(X86.TAILJMPd64)
                  .add(MI.getOperand(0));
  // The definitions only kept registers alive on the other path.
  for (const MachineOperand &MO : drop_begin(MI.operands(), 2))
    if (MO.isRegMask() ||
        (MO.isReg() && MO.isUse() && MO.getReg() != X86.EFLAGS))
      Call.add(MO);
  if (MI.shouldUpdateAdditionalCallInfo())
    MF.moveAdditionalCallInfo(&MI, Call);
  computeLiveIns(Taken);

  Builder(X86, MBB, MI, MI.getDebugLoc())
      .jumpIf(MI.getOperand(1).getImm(), Taken);
  MI.eraseFromParent();
  return *Call;
}
