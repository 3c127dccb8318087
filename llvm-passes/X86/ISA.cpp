//===- ISA.cpp - x86-64 opcodes and registers -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/ISA.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop::x86;

[[noreturn]] static void reportMissing(const Twine &What) {
  reportFatalUsageError("Backstop: this LLVM's X86 target has no " + What);
}

static Trait traitFromName(StringRef Name) {
  Name.consume_front("LOCK_");
  return StringSwitch<Trait>(Name)
      .StartsWith("PUSH64", Trait::Push)
      .Case("PUSHF64", Trait::Push)
      .Case("POPF64", Trait::Pop)
      .StartsWith("POP64r", Name == "POP64r" ? Trait::Pop : Trait::StrayStore)
      .StartsWith("PUSH", Trait::StrayStore)
      // A bit number in a register is added to the address.
      .StartsWith("BT", Trait::StrayStore)
      // The memory operand is the source.
      .StartsWith("MOVDIR64B", Trait::StrayStore)
      .StartsWith("ENQCMD", Trait::StrayStore)
      .StartsWith("DIV", Trait::NoStore)
      .StartsWith("IDIV", Trait::NoStore)
      .StartsWith("NOOP", Trait::NoStore)
      .Cases({"ENDBR64", "VZEROUPPER"}, Trait::NoStore)
      .Default(Trait::None);
}

void ISA::findOpcodes(const TargetSubtargetInfo &STI) {
  const TargetInstrInfo &TII = *STI.getInstrInfo();
  Traits.resize(TII.getNumOpcodes());
  for (unsigned Opcode = 0, E = TII.getNumOpcodes(); Opcode != E; ++Opcode) {
    StringRef Name = TII.getName(Opcode);
    Traits[Opcode] = traitFromName(Name);
#define OPCODE(Member)                                                         \
  if (Name == #Member)                                                         \
    (Member) = Opcode;
#include "X86/Opcodes.def"
  }
#define OPCODE(Member)                                                         \
  if (!(Member))                                                               \
    reportMissing("instruction " #Member);
#include "X86/Opcodes.def"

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
  RSP = Find("RSP");
  SPL = Find("SPL");
  RAX = Find("RAX");
  RBP = Find("RBP");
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

  static constexpr const char *Names[NumScratch][2] = {
      {"R11", "R11D"}, {"R10", "R10D"}, {"R9", "R9D"},
      {"R8", "R8D"},   {"RCX", "ECX"},  {"RDX", "EDX"},
      {"RSI", "ESI"},  {"RDI", "EDI"},  {"RAX", "EAX"}};
  Overlaps.resize(TRI.getNumRegs());
  for (unsigned I = 0; I != NumScratch; ++I) {
    Scratch[I] = Find(Names[I][0]);
    Scratch32[I] = Find(Names[I][1]);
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

ISA::ISA(const TargetSubtargetInfo &STI) {
  findOpcodes(STI);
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

Trait ISA::traitOf(const MachineInstr &MI) const {
  return Traits[MI.getOpcode()];
}

bool ISA::isPseudo(const MachineInstr &MI) {
  // X86 keeps the encoding's form in the low bits; form 0 is "no encoding".
  constexpr uint64_t FormMask = 127;
  return (MI.getDesc().TSFlags & FormMask) == 0;
}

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
  assert(Set && "no register to take");
  MCRegister Reg = Scratch[countr_zero(Set)];
  Set &= Set - 1;
  return Reg;
}

bool backstop::x86::isSupportedTarget(const MachineFunction &MF) {
  const Triple &Target = MF.getTarget().getTargetTriple();
  return Target.getArch() == Triple::x86_64 && !Target.isX32() &&
         Target.isOSLinux();
}

bool backstop::x86::isAssemblyWithCode(const MachineInstr &MI) {
  return MI.isInlineAsm() &&
         !StringRef(MI.getOperand(0).getSymbolName()).trim().empty();
}

bool backstop::x86::tracksBranches(const MachineFunction &MF) {
  return MF.getFunction().getParent()->getModuleFlag("cf-protection-branch");
}

bool backstop::x86::isToggle(const ISA &X86, const MachineInstr &MI) {
  return MI.getOpcode() == X86.XCHG64rr &&
         MI.getOperand(0).getReg() == X86.R14 &&
         MI.getOperand(1).getReg() == X86.RSP;
}
