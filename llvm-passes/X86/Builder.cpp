//===- Builder.cpp - Emit x86-64 instructions -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Builder.h"
#include "X86/Marks.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop::x86;

static MachineInstrBuilder add(const MachineInstrBuilder &MIB, Address A) {
  assert((A.Symbol || isInt<32>(A.Offset)) &&
         "a displacement has 32 bits, so the caller must bound the offset");
  assert(is_contained({1U, 2U, 4U, 8U}, A.Scale) &&
         "an index can be scaled only by 1, 2, 4 or 8");
  MachineOperand Displacement =
      A.Symbol ? *A.Symbol : MachineOperand::CreateImm(A.Offset);
  if (A.Symbol && !Displacement.isJTI())
    Displacement.setOffset(A.Offset);
  return MIB.addReg(A.Base)
      .addImm(A.Scale)
      .addReg(A.Index)
      .add(Displacement)
      .addReg(A.Segment);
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

void Builder::storeZero(Address To) {
  storeConstant(MachineOperand::CreateImm(0), To);
}

void Builder::storeConstant(const MachineOperand &Value, Address To) {
  add(build(X86.MOV64mi32), To).add(Value);
}

void Builder::storeVector(MCRegister From, Address To) {
  const TargetRegisterInfo &TRI =
      *MBB.getParent()->getSubtarget().getRegisterInfo();
  bool NeedsEVEX = TRI.getEncodingValue(From) >= 16;
  unsigned Opcode = X86.KMOVWmk;
  if (X86.bytesOf(From) == 16)
    Opcode = NeedsEVEX ? X86.VMOVUPSZ128mr : X86.VMOVUPSmr;
  else if (X86.bytesOf(From) == 32)
    Opcode = NeedsEVEX ? X86.VMOVUPSZ256mr : X86.VMOVUPSYmr;
  else if (X86.bytesOf(From) == 64)
    Opcode = X86.VMOVUPSZmr;
  assert((Opcode != X86.KMOVWmk || X86.isMask(From)) &&
         "the source must be a vector register or a mask register");
  add(build(Opcode), To).addReg(From);
}

void Builder::loadSigned32(Address From, MCRegister To) {
  add(build(X86.MOVSX64rm32).addDef(To), From);
}

void Builder::push(MCRegister Reg, bool IsLive) {
  build(X86.PUSH64r).addReg(Reg, getUndefRegState(!IsLive));
}

void Builder::pop(MCRegister Reg) { build(X86.POP64r).addDef(Reg); }

void Builder::push(Address From) { add(build(X86.PUSH64rmm), From); }

void Builder::pop(Address To) { add(build(X86.POP64rmm), To); }

void Builder::pushFlags(bool AreLive) {
  // Liveness does not follow the direction flag.
  for (MachineOperand &MO : build(X86.PUSHF64)->all_uses())
    MO.setIsUndef(MO.getReg() == X86.EFLAGS ? !AreLive
                                            : MO.getReg() != X86.RSP);
}

void Builder::popFlags() { build(X86.POPF64); }

void Builder::move(MCRegister From, MCRegister To) {
  if (From != To)
    build(X86.MOV64rr).addDef(To).addReg(From);
}

void Builder::exchange(MCRegister One, MCRegister Other) {
  build(X86.XCHG64rr).addDef(One).addDef(Other).addReg(One).addReg(Other);
}

void Builder::moveIf(unsigned Condition, MCRegister From, MCRegister To) {
  build(X86.CMOV64rr).addDef(To).addReg(To).addReg(From).addImm(Condition);
}

void Builder::loadConstant(uint64_t Value, MCRegister To) {
  build(X86.MOV64ri).addDef(To).addImm(Value);
}

void Builder::spill(MCRegister From, Address To) {
  add(build(X86.MOV64mr), To).addReg(From, RegState::Undef);
}

void Builder::loadAddress(Address Of, MCRegister To) {
  Of.Segment = MCRegister();
  if (Of.Base && Of.isBasePlusOffset() && Of.Offset == 0)
    move(Of.Base, To);
  else
    add(build(X86.LEA64r).addDef(To), Of);
}

void Builder::buildRelative(unsigned Opcode, const MachineOperand &Symbol,
                            MCRegister To) {
  MachineInstrBuilder MIB = build(Opcode);
  MIB.addReg(To, getDefRegState(MIB->getDesc().getNumDefs()));
  if (MIB->getDesc().getOperandConstraint(1, MCOI::TIED_TO) == 0)
    MIB.addReg(To);
  MIB.addReg(X86.RIP).addImm(1).addReg(0).add(Symbol).addReg(0);
}

void Builder::loadAddress(MCSymbol *Label, MCRegister To) {
  buildRelative(X86.LEA64r, MachineOperand::CreateMCSymbol(Label), To);
}

void Builder::loadFromGOT(MachineOperand Symbol, MCRegister To) {
  Symbol.setTargetFlags(X86.GotPCRel);
  buildRelative(X86.MOV64rm, Symbol, To);
}

void Builder::loadThreadOffset(const char *Symbol, MCRegister To) {
  buildRelative(X86.MOV64rm, MachineOperand::CreateES(Symbol, X86.GotTpOff),
                To);
}

void Builder::rotateRight(unsigned Bits, MCRegister From, MCRegister To) {
  assert(X86.hasBMI2(MBB.getParent()->getSubtarget()) &&
         "rorx would be an illegal instruction without BMI2");
  build(X86.RORX64ri).addDef(To).addReg(From).addImm(Bits);
}

void Builder::addConstant(int32_t Value, Address To) {
  add(build(X86.ADD64mi32), To).addImm(Value);
}

void Builder::addWord(Address From, MCRegister To) {
  add(build(X86.ADD64rm).addDef(To).addReg(To), From);
}

void Builder::subtractVariable(const char *Symbol, MCRegister From) {
  buildRelative(X86.SUB64rm, MachineOperand::CreateES(Symbol), From);
}

void Builder::subtractAddressOf(const char *Symbol, MCRegister From) {
  buildRelative(X86.SUB64rm, MachineOperand::CreateES(Symbol, X86.GotPCRel),
                From);
}

void Builder::compareToAddressOf(const char *Symbol, MCRegister Reg) {
  buildRelative(X86.CMP64rm, MachineOperand::CreateES(Symbol, X86.GotPCRel),
                Reg);
}

void Builder::compareToRegister(MCRegister Other, MCRegister Reg) {
  build(X86.CMP64rr).addReg(Reg).addReg(Other);
}

void Builder::compareToVariable(const char *Symbol, MCRegister Reg) {
  buildRelative(X86.CMP64rm, MachineOperand::CreateES(Symbol), Reg);
}

void Builder::compareToConstant(int32_t Value, MCRegister Reg) {
  build(X86.CMP64ri32).addReg(Reg).addImm(Value);
}

void Builder::compareToSymbol(const char *Symbol, MCRegister Reg) {
  build(X86.CMP64ri32).addReg(Reg).addExternalSymbol(Symbol);
}

void Builder::loadVariable(const char *Symbol, MCRegister To) {
  buildRelative(X86.MOV64rm, MachineOperand::CreateES(Symbol), To);
}

void Builder::addRegister(MCRegister From, MCRegister To) {
  build(X86.ADD64rr).addDef(To).addReg(To).addReg(From);
}

void Builder::addVariable(const char *Symbol, MCRegister To) {
  buildRelative(X86.ADD64rm, MachineOperand::CreateES(Symbol), To);
}

void Builder::xorInto(MCRegister From, Address To) {
  add(build(X86.XOR64mr), To).addReg(From);
}

void Builder::xorConstant(int32_t Value, Address To) {
  add(build(X86.XOR64mi32), To).addImm(Value);
}

void Builder::shiftRight(unsigned Bits, MCRegister Reg) {
  build(X86.SHR64ri).addDef(Reg).addReg(Reg).addImm(Bits);
}

void Builder::setBit(unsigned Bit, MCRegister Reg) {
  build(X86.BTS64ri8).addDef(Reg).addReg(Reg).addImm(Bit);
}

void Builder::clearBit(unsigned Bit, MCRegister Reg) {
  build(X86.BTR64ri8).addDef(Reg).addReg(Reg).addImm(Bit);
}

void Builder::clear(MCRegister Reg) {
  assert(X86.setOf(Reg) && "only a scratch register's low half is known");
  MCRegister Low = X86.Scratch32[countr_zero(X86.setOf(Reg))];
  build(X86.XOR32rr)
      .addDef(Low)
      .addReg(Low, RegState::Undef)
      .addReg(Low, RegState::Undef);
}

void Builder::compare(MCRegister Reg, Address With) {
  add(build(X86.CMP64mr), With).addReg(Reg);
}

void Builder::compare32(int32_t Value, Address With) {
  add(build(X86.CMP32mi), With).addImm(Value);
}

void Builder::testByte(uint8_t Mask, Address Of) {
  add(build(X86.TEST8mi), Of).addImm(Mask);
}

void Builder::testByte(uint8_t Mask, MCRegister Of) {
  build(X86.TEST8ri).addReg(Of).addImm(Mask);
}

void Builder::andConstant(int32_t Mask, MCRegister Into) {
  build(X86.AND64ri32).addDef(Into).addReg(Into).addImm(Mask);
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

MachineInstrBuilder Builder::callInert(StringRef Symbol) {
  return callPreserving(Symbol).setMIFlag(MarkFlag);
}

bool backstop::x86::isOrdinaryCall(const MachineInstr &MI) {
  return MI.isCall() && !MI.isReturn() &&
         any_of(MI.operands(),
                [](const MachineOperand &MO) { return MO.isRegMask(); });
}

bool backstop::x86::trapsOnReturn(const MachineInstr &Call) {
  MachineBasicBlock::const_iterator End = Call.getParent()->end();
  auto Next = next_nodbg(MachineBasicBlock::const_iterator(Call), End);
  return Next != End && Next->getDesc().isTrap();
}

void Builder::trap() { build(X86.TRAP); }

void Builder::trapNaming(Address First, MCRegister Second) {
  add(build(X86.UD1Qm).addReg(Second), First);
}
