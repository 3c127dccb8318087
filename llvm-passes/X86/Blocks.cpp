//===- Blocks.cpp - Edit a finished control-flow graph --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"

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

/// Whether \p MBB's terminators name all of the blocks that they lead to.
static bool branchesDirectly(const ISA &X86, const MachineBasicBlock &MBB) {
  return all_of(MBB.terminators(), [&](const MachineInstr &MI) {
    return is_contained({X86.JCC_1, X86.JMP_1, X86.TAILJMPd64_CC},
                        MI.getOpcode());
  });
}

bool x86::canSplitEdges(const ISA &X86, ArrayRef<MachineBasicBlock *> From,
                        const MachineBasicBlock &To) {
  if (To.isEHPad() || To.isInlineAsmBrIndirectTarget())
    return false;
  auto IsIndirect = [&](const MachineBasicBlock *Pred) {
    return !branchesDirectly(X86, *Pred);
  };
  // An indirect branch to a block whose address is not taken uses a jump
  // table. Branches can share one, so they are all redirected or none is.
  auto Indirect = count_if(From, IsIndirect);
  return Indirect == 0 || (!To.hasAddressTaken() &&
                           Indirect == count_if(To.predecessors(), IsIndirect));
}

bool x86::fallsThrough(const MachineBasicBlock &MBB) {
  auto Last = MBB.getLastNonDebugInstr();
  return Last == MBB.end() || !Last->isBarrier();
}

MachineBasicBlock &x86::createBlockOutOfLine(MachineBasicBlock &Near) {
  constexpr int MaxDistance = 6;
  MachineBasicBlock *Previous = &Near;
  for (int I = 0; Previous && I < MaxDistance; ++I) {
    if (!fallsThrough(*Previous))
      return createBlockAfter(*Previous);
    Previous = Previous->getNextNode();
  }
  return createBlockAfter(Near.getParent()->back());
}

/// The unconditional jump to \p To that ends \p MBB, if there is one.
static MachineInstr *findJump(const ISA &X86, MachineBasicBlock &MBB,
                              const MachineBasicBlock &To) {
  auto Last = MBB.getLastNonDebugInstr();
  return Last != MBB.end() && Last->getOpcode() == X86.JMP_1 &&
                 Last->getOperand(0).getMBB() == &To
             ? &*Last
             : nullptr;
}

/// The block to put a new one behind, so that as few jumps as possible lead
/// from \p From through it to \p To.
static MachineBasicBlock &findPlace(const ISA &X86,
                                    ArrayRef<MachineBasicBlock *> From,
                                    MachineBasicBlock &To) {
  MachineBasicBlock &Previous = *To.getPrevNode();
  if (is_contained(From, &Previous) || !Previous.isSuccessor(&To) ||
      !fallsThrough(Previous))
    return Previous;
  for (MachineBasicBlock *Pred : From)
    if (findJump(X86, *Pred, To))
      return *Pred;
  return To.getParent()->back();
}

MachineBasicBlock &x86::splitEdges(const ISA &X86,
                                   ArrayRef<MachineBasicBlock *> From,
                                   MachineBasicBlock &To) {
  assert(!From.empty() && "there must be an edge to split");
  assert(!To.isEHPad() && !To.isEntryBlock() &&
         "an unwinder or a caller would bypass the new block");
  MachineBasicBlock &Previous = findPlace(X86, From, To);
  MachineBasicBlock &New = createBlockAfter(Previous);
  for (MachineBasicBlock *Pred : From)
    Pred->ReplaceUsesOfBlockWith(&To, &New);
  if (MachineJumpTableInfo *Tables = To.getParent()->getJumpTableInfo())
    if (!all_of(From, [&](auto *Pred) { return branchesDirectly(X86, *Pred); }))
      Tables->ReplaceMBBInJumpTables(&To, &New);
  if (MachineInstr *Jump = findJump(X86, Previous, New))
    Jump->eraseFromParent();

  for (const auto &LiveIn : To.liveins())
    New.addLiveIn(LiveIn);
  if (New.isLayoutSuccessor(&To))
    New.addSuccessor(&To, BranchProbability::getOne());
  else
    Builder(X86, New, New.end()).jump(To);
  return New;
}

/// XRay wraps a tail call in a pseudo, whose first operand is the real opcode.
static bool isWrapped(const MachineInstr &MI) {
  return MI.getOpcode() == TargetOpcode::PATCHABLE_TAIL_CALL;
}

bool x86::isConditionalTailCall(const ISA &X86, const MachineInstr &MI) {
  return (isWrapped(MI) ? MI.getOperand(0).getImm() : MI.getOpcode()) ==
         X86.TAILJMPd64_CC;
}

MachineInstr &x86::expandConditionalTailCall(const ISA &X86, MachineInstr &MI) {
  assert(isConditionalTailCall(X86, MI) &&
         "only a conditional tail call has a condition to branch on");
  MachineBasicBlock &MBB = *MI.getParent();
  MachineFunction &MF = *MBB.getParent();
  MachineBasicBlock &Taken = createBlockAfter(MF.back());
  unsigned Callee = isWrapped(MI) ? 1 : 0;
  unsigned Condition = Callee + 1;

  Builder B(X86, Taken, Taken.end(), MI.getDebugLoc());
  MachineInstrBuilder Call =
      isWrapped(MI) ? B.build(MI.getOpcode()).addImm(X86.TAILJMPd64)
                    : B.build(X86.TAILJMPd64);
  Call.add(MI.getOperand(Callee));
  // The definitions only kept registers alive on the other path.
  for (const MachineOperand &MO : drop_begin(MI.operands(), Condition + 1))
    if (MO.isRegMask() ||
        (MO.isReg() && MO.isUse() && MO.getReg() != X86.EFLAGS))
      Call.add(MO);
  if (MI.shouldUpdateAdditionalCallInfo())
    MF.moveAdditionalCallInfo(&MI, Call);
  computeLiveIns(Taken);

  Builder(X86, MBB, MI, MI.getDebugLoc())
      .jumpIf(MI.getOperand(Condition).getImm(), Taken);
  MI.eraseFromParent();
  return *Call;
}

void x86::expandConditionalTailCalls(const ISA &X86, MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : make_early_inc_range(MBB.terminators()))
      if (isConditionalTailCall(X86, MI))
        expandConditionalTailCall(X86, MI);
}

MachineInstr &x86::startOfBranch(const ISA &X86, MachineInstr &MI) {
  MachineInstr *Before = MI.getPrevNode();
  bool Belongs = Before && (Before->getOpcode() == X86.CS_PREFIX ||
                            Before->getOpcode() == X86.KCFI_CHECK);
  return Belongs ? *Before : MI;
}

bool x86::isReturnThunkJump(const MachineInstr &MI) {
  return MI.isReturn() && MI.isCall() && MI.getOperand(0).isSymbol() &&
         StringRef(MI.getOperand(0).getSymbolName()) == "__x86_return_thunk";
}
