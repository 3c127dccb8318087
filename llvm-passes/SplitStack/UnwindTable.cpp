//===- UnwindTable.cpp - Describe a frame on two stacks -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/UnwindTable.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/CFIInstBuilder.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

UnwindTable::UnwindTable(const x86::ISA &X86, MachineFunction &MF)
    : X86(X86), MF(MF), AtStart(MF.getNumBlockIDs(), {X86.RSP, 8}) {
  BitVector Seen(MF.getNumBlockIDs());
  Seen.set(MF.front().getNumber());
  SmallVector<const MachineBasicBlock *> Work = {&MF.front()};
  while (!Work.empty()) {
    const MachineBasicBlock &MBB = *Work.pop_back_val();
    Rule Current = AtStart[MBB.getNumber()];
    for (const MachineInstr &MI : MBB)
      if (MI.isCFIInstruction())
        apply(MI, Current);
    for (const MachineBasicBlock *Next : MBB.successors()) {
      if (Seen[Next->getNumber()])
        continue;
      Seen.set(Next->getNumber());
      AtStart[Next->getNumber()] = Current;
      Work.push_back(Next);
    }
  }
}

/// Returns whether \p MI locates the frame.
bool UnwindTable::apply(const MachineInstr &MI, Rule &To) const {
  const MCCFIInstruction &What =
      MF.getFrameInstructions()[MI.getOperand(0).getCFIIndex()];
  auto Base = [&] {
    return MF.getSubtarget()
        .getRegisterInfo()
        ->getLLVMRegNum(What.getRegister(), /*isEH=*/true)
        .value_or(MCRegister());
  };
  switch (What.getOperation()) {
  case MCCFIInstruction::OpDefCfa:
    To = {Base(), What.getOffset()};
    return true;
  case MCCFIInstruction::OpDefCfaRegister:
    To.Base = Base();
    return true;
  case MCCFIInstruction::OpDefCfaOffset:
    To.Offset = What.getOffset();
    return true;
  case MCCFIInstruction::OpAdjustCfaOffset:
    To.Offset += What.getOffset();
    return true;
  default:
    return false;
  }
}

unsigned UnwindTable::dwarfNumberOf(MCRegister Reg) const {
  return MF.getSubtarget().getRegisterInfo()->getDwarfRegNum(Reg,
                                                             /*isEH=*/true);
}

void UnwindTable::emit(Position Where, const MCCFIInstruction &What) {
  if (MF.needsFrameMoves())
    CFIInstBuilder(*Block, Where, MachineInstr::NoFlags).insertCFIInst(What);
}

UnwindTable::Rule UnwindTable::translated(int64_t Bias) const {
  if (Original.Base != X86.RSP || OnData)
    return Original;
  return {X86.R14, Original.Offset - Bias};
}

void UnwindTable::describe(Position Where, Rule New) {
  if (New.Base != Described.Base)
    emit(Where, MCCFIInstruction::cfiDefCfa(nullptr, dwarfNumberOf(New.Base),
                                            New.Offset));
  else if (New.Offset != Described.Offset)
    emit(Where, MCCFIInstruction::cfiDefCfaOffset(nullptr, New.Offset));
  Described = New;
}

static MCCFIInstruction expressionRule(uint8_t Kind, uint8_t Column,
                                       ArrayRef<uint8_t> Expression) {
  SmallVector<uint8_t> Bytes = {Kind, Column, uint8_t(Expression.size())};
  append_range(Bytes, Expression);
  return MCCFIInstruction::createEscape(nullptr, toStringRef(Bytes));
}

void UnwindTable::noteReturnStack(Position Where, MCRegister Reg,
                                  bool IsAnchored) {
  using namespace dwarf;
  if (ReturnStack == Reg && Anchored == IsAnchored)
    return;
  ReturnStack = Reg;
  Anchored = IsAnchored;
  SmallVector<uint8_t> Top = {uint8_t(DW_OP_breg0 + dwarfNumberOf(Reg)), 0};
  if (IsAnchored)
    Top.push_back(DW_OP_deref);
  emit(Where, expressionRule(DW_CFA_expression, dwarfNumberOf(X86.RIP), Top));
  if (IsAnchored)
    Top.append({DW_OP_plus_uconst, 8});
  else
    Top.back() = 8;
  emit(Where,
       expressionRule(DW_CFA_val_expression, dwarfNumberOf(X86.RSP), Top));
}

void UnwindTable::enterBlock(MachineBasicBlock &MBB, bool IsOnData,
                             int64_t Bias, bool IsAnchored) {
  Block = &MBB;
  OnData = IsOnData;
  Original = Described = AtStart[MBB.getNumber()];
  Position First = MBB.begin();
  if (MBB.isEntryBlock()) {
    describe(First, translated(Bias));
    // LLVM's libunwind knows no DW_CFA_val_offset.
    emit(First,
         expressionRule(dwarf::DW_CFA_val_expression, dwarfNumberOf(X86.R14),
                        {dwarf::DW_OP_plus_uconst, 0}));
  }
  // LLVM repairs this rule where the layout breaks it, but not the others.
  Described = translated(Bias);
  noteReturnStack(First, OnData ? X86.R14 : X86.RSP, IsAnchored);
}

void UnwindTable::translate(MachineInstr &MI, int64_t Bias) {
  if (!apply(MI, Original))
    return;
  describe(MI, translated(Bias));
  MI.eraseFromParent();
}

void UnwindTable::noteR14Moved(Position Where, int64_t Distance) {
  if (Described.Base == X86.R14)
    describe(Where, {X86.R14, Described.Offset - Distance});
}

void UnwindTable::noteToggle(Position Where) {
  OnData = !OnData;
  if (Original.Base == X86.RSP)
    describe(Where, {OnData ? X86.RSP : X86.R14, Described.Offset});
  noteReturnStack(Where, OnData ? X86.R14 : X86.RSP, Anchored);
}
