//===- ISA.cpp - x86-64 opcodes and registers -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/ISA.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop::x86;
using backstop::host::reportMissing;

void ISA::findOperandFlags(const TargetSubtargetInfo &STI) {
  const TargetInstrInfo &TII = *STI.getInstrInfo();
  auto FindFlag = [&](StringRef Wanted) {
    for (auto [Flag, Name] :
         TII.getSerializableDirectMachineOperandTargetFlags())
      if (Wanted == Name)
        return Flag;
    reportMissing("operand flag " + Wanted);
  };
  GotTpOff = FindFlag("x86-gottpoff");
  GotPCRel = FindFlag("x86-gotpcrel");
}

void ISA::findRegisters(const TargetSubtargetInfo &STI) {
  const TargetRegisterInfo &TRI = *STI.getRegisterInfo();
  auto Find = [&](StringRef Name) -> MCRegister {
    for (unsigned Reg = 1, E = TRI.getNumRegs(); Reg != E; ++Reg)
      if (Name == TRI.getName(Reg))
        return Reg;
    reportMissing("register " + Name);
  };
  RSP = Find(StackRegisterName);
  SPL = Find("SPL");
  RAX = Find("RAX");
  RBP = Find(FrameRegisterName);
  DS = Find("DS");
  RSI = Find("RSI");
  RDI = Find("RDI");
  R10 = Find("R10");
  R11 = Find("R11");
  R14 = Find("R14");
  RIP = Find("RIP");
  FS = Find("FS");
  GS = Find("GS");
  EFLAGS = Find("EFLAGS");

  Overlaps.resize(TRI.getNumRegs());
  for (unsigned I = 0; I != NumScratch; ++I) {
    Scratch[I] = Find(ScratchRegisters[I].Name);
    Scratch32[I] = Find(ScratchRegisters[I].LowHalfName);
    for (MCRegister Part : TRI.subregs_inclusive(Scratch[I]))
      Overlaps[Part.id()] = 1U << I;
  }
}

void ISA::findRegisterClasses(const TargetSubtargetInfo &STI) {
  const TargetRegisterInfo &TRI = *STI.getRegisterInfo();
  auto Find = [&](StringRef Name) -> const MCRegisterClass & {
    for (const TargetRegisterClass *Class : TRI.regclasses())
      if (Name == TRI.getRegClassName(Class))
        return *Class->MC;
    reportMissing("register class " + Name);
  };
  Masks = &Find("VK16");
  HighBytes = &Find("GR8_ABCD_H");
  Wholes.resize(TRI.getNumRegs());
  for (MCPhysReg Reg : Find("GR64"))
    for (MCRegister Part : TRI.subregs_inclusive(Reg))
      Wholes[Part.id()] = Reg;
  Sizes.resize(TRI.getNumRegs());
  for (StringRef Name :
       {"GR8", "GR16", "GR32", "GR64", "VR128X", "VR256X", "VR512"}) {
    const MCRegisterClass &Class = Find(Name);
    for (MCPhysReg Reg : Class)
      Sizes[Reg] = Class.getSizeInBits() / 8;
  }
}

ISA::ISA(const TargetSubtargetInfo &STI) : Opcodes(*STI.getInstrInfo()) {
  findOperandFlags(STI);
  findRegisters(STI);
  findRegisterClasses(STI);
  ArrayRef<SubtargetFeatureKV> Features = STI.getAllProcessorFeatures();
  const auto *Found = lower_bound(Features, StringRef("bmi2"));
  if (Found == Features.end() || StringRef(Found->Key) != "bmi2")
    reportMissing("feature bmi2");
  FeatureBMI2 = Found->Value;
}

bool ISA::hasBMI2(const TargetSubtargetInfo &STI) const {
  return STI.hasFeature(FeatureBMI2);
}

MCRegister ISA::samePartOf(MCRegister Whole, MCRegister Like,
                           const MCRegisterInfo &Registers) const {
  unsigned Index = Registers.getSubRegIndex(wholeOf(Like), Like);
  return Index ? Registers.getSubReg(Whole, Index) : Whole;
}

bool ISA::isMask(MCRegister Reg) const { return Masks->contains(Reg); }

bool ISA::isHighByte(MCRegister Reg) const { return HighBytes->contains(Reg); }

RegSet ISA::operandsOf(const MachineInstr &MI) const {
  RegSet Set = 0;
  for (const MachineOperand &MO : MI.operands())
    if (MO.isReg() && MO.getReg().isPhysical())
      Set |= setOf(MO.getReg());
  return Set;
}

RegSet ISA::liveInto(const MachineBasicBlock &MBB) const {
  RegSet Set = 0;
  for (const auto &LiveIn : MBB.liveins())
    Set |= setOf(LiveIn.PhysReg);
  return Set;
}

RegSet ISA::usableIn(const MachineFunction &MF) const {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  // LLVM leaves the argument registers out of this list; assembly callers do
  // not.
  if (MF.getFunction().hasFnAttribute("no_caller_saved_registers"))
    return 0;
  RegSet Set = AllScratch;
  for (const MCPhysReg *Saved = MRI.getCalleeSavedRegs(); *Saved; ++Saved)
    Set &= ~setOf(*Saved);
  // Interprocedural allocation has told the callers which registers change.
  bool Published = MF.getTarget().Options.EnableIPRA;
  for (MCRegister Reg : Scratch)
    if (MRI.isReserved(Reg) || (Published && !MRI.isPhysRegModified(Reg)))
      Set &= ~setOf(Reg);
  return Set;
}

MCRegister ISA::take(RegSet &Set) const {
  assert(Set && "the caller must see that a scratch register is left");
  MCRegister Reg = Scratch[countr_zero(Set)];
  Set &= Set - 1;
  return Reg;
}

bool backstop::x86::isSupportedTarget(const MachineFunction &MF) {
  return isSupportedTarget(MF.getTarget().getTargetTriple());
}

bool backstop::x86::isAssemblyWithCode(const MachineInstr &MI) {
  return MI.isInlineAsm() &&
         !StringRef(MI.getOperand(0).getSymbolName()).trim().empty();
}

bool backstop::x86::tracksBranches(const MachineFunction &MF) {
  return MF.getFunction().getParent()->getModuleFlag("cf-protection-branch");
}

bool backstop::x86::isStackExchange(const ISA &X86, const MachineInstr &MI) {
  return MI.getOpcode() == X86.XCHG64rr &&
         MI.getOperand(0).getReg() == X86.R14 &&
         MI.getOperand(1).getReg() == X86.RSP;
}
