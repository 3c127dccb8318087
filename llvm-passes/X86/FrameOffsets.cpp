//===- FrameOffsets.cpp - Where rsp and rbp point -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/FrameOffsets.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop::x86;

bool backstop::x86::guaranteesTailCalls(const MachineFunction &MF,
                                        CallingConv::ID CC) {
  return CC == CallingConv::Tail || CC == CallingConv::SwiftTail ||
         (MF.getTarget().Options.GuaranteedTailCallOpt && CC != CallingConv::C);
}

static std::optional<int64_t> plus(std::optional<int64_t> Value, int64_t Add) {
  if (Value)
    *Value += Add;
  return Value;
}

/// Forgets what \p Known and \p Other disagree on; returns whether it had to.
static bool meet(std::optional<int64_t> &Known, std::optional<int64_t> Other) {
  if (!Known || Known == Other)
    return false;
  Known.reset();
  return true;
}

FrameOffsets::FrameOffsets(const ISA &X86, const MachineFunction &MF)
    : X86(X86), Entry(MF.getNumBlockIDs()) {
  CalleesPop = any_of(instructions(MF.getFunction()), [&](const auto &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && guaranteesTailCalls(MF, Call->getCallingConv());
  });

  // A block's state can only lose its two values, so this is linear.
  Entry[MF.front().getNumber()] = FrameState{0, std::nullopt};
  SmallVector<const MachineBasicBlock *> Work = {&MF.front()};
  while (!Work.empty()) {
    const MachineBasicBlock *MBB = Work.pop_back_val();
    FrameState State = atStartOf(*MBB);
    for (const MachineInstr &MI : MBB->instrs())
      step(MI, State);
    for (const MachineBasicBlock *Next : MBB->successors()) {
      if (Next->isEHPad())
        continue;
      std::optional<FrameState> &Known = Entry[Next->getNumber()];
      bool Changed = !Known;
      if (!Known)
        Known = State;
      Changed |= meet(Known->SP, State.SP);
      Changed |= meet(Known->FP, State.FP);
      if (Changed)
        Work.push_back(Next);
    }
  }
}

std::optional<int64_t> FrameOffsets::valueOf(Register Reg,
                                             const FrameState &State) const {
  if (Reg == X86.RSP)
    return State.SP;
  if (Reg == X86.RBP)
    return State.FP;
  return std::nullopt;
}

std::optional<int64_t> FrameOffsets::offsetOf(const MachineInstr &MI,
                                              unsigned First,
                                              const FrameState &State) const {
  if (!MI.getOperand(First + Base).isReg() ||
      MI.getOperand(First + Index).getReg() ||
      MI.getOperand(First + Segment).getReg() ||
      !MI.getOperand(First + Disp).isImm())
    return std::nullopt;
  return plus(valueOf(MI.getOperand(First + Base).getReg(), State),
              MI.getOperand(First + Disp).getImm());
}

/// The offset that \p MI writes to its first operand.
std::optional<int64_t> FrameOffsets::resultOf(const MachineInstr &MI,
                                              const FrameState &State) const {
  unsigned Opcode = MI.getOpcode();
  if (Opcode == X86.MOV64rr)
    return valueOf(MI.getOperand(1).getReg(), State);
  if (Opcode == X86.LEA64r)
    return offsetOf(MI, 1, State);
  if ((Opcode != X86.ADD64ri32 && Opcode != X86.SUB64ri32) ||
      !MI.getOperand(2).isImm())
    return std::nullopt;
  int64_t Amount = MI.getOperand(2).getImm();
  return plus(valueOf(MI.getOperand(1).getReg(), State),
              Opcode == X86.ADD64ri32 ? Amount : -Amount);
}

void FrameOffsets::step(const MachineInstr &MI, FrameState &State) const {
  // An exchange changes only which register holds the data stack's pointer.
  if (MI.isMetaInstruction() || MI.isBundle() || isStackExchange(X86, MI) ||
      MI.isReturn(MachineInstr::IgnoreBundle))
    return;
  if (MI.isCall(MachineInstr::IgnoreBundle)) {
    if (CalleesPop)
      State.SP.reset();
    return;
  }

  const TargetRegisterInfo *TRI = MI.getMF()->getSubtarget().getRegisterInfo();
  FrameState Before = State;
  // Elsewhere rbp is an ordinary register, which a callee may have spilled.
  if (MI.modifiesRegister(X86.RBP, TRI))
    State.FP = MI.getFlag(MachineInstr::FrameSetup) ? resultOf(MI, Before)
                                                    : std::nullopt;
  if (X86.isIn(Family::Push, MI))
    State.SP = plus(Before.SP, -WordSize);
  else if (X86.isIn(Family::Pop, MI))
    State.SP = plus(Before.SP, WordSize);
  else if (MI.modifiesRegister(X86.RSP, TRI))
    State.SP = resultOf(MI, Before);
}

std::optional<Address> FrameOffsets::returnSlot(const FrameState &State) const {
  if (State.SP && isInt<32>(-*State.SP))
    return Address{X86.RSP, -*State.SP};
  if (State.FP)
    return Address{X86.RBP, -*State.FP};
  return std::nullopt;
}
