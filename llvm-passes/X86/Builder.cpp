//===- Builder.cpp - Emit x86-64 instructions -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Builder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop::x86;

static MachineInstrBuilder add(const MachineInstrBuilder &MIB, Address A) {
  return MIB.addReg(A.Base).addImm(1).addReg(0).addImm(A.Offset).addReg(
      A.Segment);
}

MachineInstrBuilder Builder::build(unsigned Opcode) {
  const TargetInstrInfo &TII = *MBB.getParent()->getSubtarget().getInstrInfo();
  return BuildMI(MBB, Where, Loc, TII.get(Opcode)).setMIFlag(Flag);
}

void Builder::load(Address From, MCRegister To) {
  add(build(X86.MOV64rm).addDef(To), From);
}

void Builder::store(MCRegister From, Address To) {
  add(build(X86.MOV64mr), To).addReg(From);
}

void Builder::spill(MCRegister From, Address To) {
  add(build(X86.MOV64mr), To).addReg(From, RegState::Undef);
}

void Builder::loadAddress(Address Of, MCRegister To) {
  if (Of.Offset == 0)
    build(X86.MOV64rr).addDef(To).addReg(Of.Base);
  else
    add(build(X86.LEA64r).addDef(To), {Of.Base, Of.Offset});
}

void Builder::loadThreadOffset(const char *Symbol, MCRegister To) {
  build(X86.MOV64rm)
      .addDef(To)
      .addReg(X86.RIP)
      .addImm(1)
      .addReg(0)
      .addExternalSymbol(Symbol, X86.GotTpOff)
      .addReg(0);
}

void Builder::shiftRight(unsigned Bits, MCRegister Reg) {
  build(X86.SHR64ri).addDef(Reg).addReg(Reg).addImm(Bits);
}

void Builder::clear(MCRegister Reg) {
  MCRegister Low = X86.Scratch32[countr_zero(X86.setOf(Reg))];
  build(X86.XOR32rr)
      .addDef(Low)
      .addReg(Low, RegState::Undef)
      .addReg(Low, RegState::Undef);
}

void Builder::compare(MCRegister Reg, Address With) {
  add(build(X86.CMP64mr), With).addReg(Reg);
}

void Builder::testByte(uint8_t Mask, Address Of) {
  add(build(X86.TEST8mi), Of).addImm(Mask);
}

void Builder::jumpIf(unsigned Condition, MachineBasicBlock &To) {
  build(X86.JCC_1).addMBB(&To).addImm(Condition);
  MBB.addSuccessor(&To, BranchProbability::getZero());
}

void Builder::jump(MachineBasicBlock &To) {
  build(X86.JMP_1).addMBB(&To);
  MBB.addSuccessor(&To, BranchProbability::getOne());
}

MachineInstrBuilder Builder::callPreserving(StringRef Symbol) {
  return build(X86.CALL64pcrel32)
      .addExternalSymbol(MBB.getParent()->createExternalSymbolName(Symbol))
      .addReg(X86.EFLAGS, RegState::ImplicitDefine | RegState::Dead);
}

void Builder::trap() { build(X86.TRAP); }
