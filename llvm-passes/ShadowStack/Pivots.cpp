//===- Pivots.cpp - Tell unwinding from a moved stack pointer -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Pivots.h"
#include "X86/Builder.h"
#include "abi/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;

static bool isAssemblyOnStackPointer(const MachineInstr &MI) {
  if (!MI.isInlineAsm())
    return false;
  SmallVector<StringRef> Words;
  std::string Text = StringRef(MI.getOperand(0).getSymbolName()).lower();
  SplitString(Text, Words, " \t\n;:,%*()[]+-{|}$");
  return any_of(Words, [](StringRef Word) {
    return is_contained({"rsp", "esp", "sp", "leave", "leaveq"}, Word);
  });
}

static bool loadsStackPointer(const x86::ISA &X86, const MachineInstr &MI) {
  if (MI.isCall() || MI.isReturn() || MI.isMetaInstruction() ||
      !MI.modifiesRegister(X86.RSP, /*TRI=*/nullptr))
    return false;
  if (X86.isIn(x86::Family::Push, MI) || X86.isIn(x86::Family::Pop, MI))
    return false;
  if (MI.getOpcode() == X86.LEA64r)
    return MI.getOperand(1 + x86::Base).getReg() != X86.RSP ||
           MI.getOperand(1 + x86::Index).getReg();
  return MI.getOpcode() != X86.ADD64ri32 && MI.getOpcode() != X86.SUB64ri32;
}

bool shadowstack::canPivot(const x86::ISA &X86, const MachineFunction &MF) {
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB, [&](const MachineInstr &MI) {
      return isAssemblyOnStackPointer(MI) || loadsStackPointer(X86, MI);
    });
  });
}

/// Whether \p MF can make a call after it has loaded rsp. The callee would take
/// the entries below a pivoted rsp for stale.
static bool pivotsBeforeCalls(const MachineFunction &MF) {
  return MF.getFrameInfo().hasVarSizedObjects() ||
         MF.getFrameInfo().hasOpaqueSPAdjustment() ||
         any_of(MF, [](const MachineBasicBlock &MBB) {
           return any_of(MBB, isAssemblyOnStackPointer);
         });
}

bool shadowstack::guardAgainstPivots(const x86::ISA &X86, MachineFunction &MF) {
  SmallVector<MachineInstr *> Calls;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (MI.isCall() && !MI.isReturn() &&
          (MI.isBundle() || !x86::ISA::isPseudo(MI)) &&
          !MI.getFlag(MachineInstr::FrameSetup))
        Calls.push_back(&MI);
  // Without calls no entry goes stale, and the function may be using the red
  // zone.
  if (Calls.empty())
    return false;

  auto ResyncAt = [&](MachineBasicBlock &MBB, MachineBasicBlock::iterator At,
                      const DebugLoc &Loc) {
    if (At != MBB.end() && At->getOpcode() == X86.ENDBR64)
      ++At;
    x86::Builder(X86, MBB, At, Loc).callPreserving(symbols::TraditionalResync);
  };
  bool Verifies = pivotsBeforeCalls(MF);
  for (MachineInstr *Call : Calls) {
    MachineBasicBlock &MBB = *Call->getParent();
    if (Verifies)
      x86::Builder(X86, MBB, Call, Call->getDebugLoc())
          .callPreserving(symbols::TraditionalVerify);
    if (!x86::trapsOnReturn(*Call))
      ResyncAt(MBB, std::next(MachineBasicBlock::iterator(Call)),
               Call->getDebugLoc());
  }
  // __builtin_longjmp lands in a block whose address the compiler has taken.
  for (MachineBasicBlock &MBB : MF)
    if (MBB.isEHPad() || MBB.isMachineBlockAddressTaken())
      ResyncAt(MBB, MBB.SkipPHIsLabelsAndDebug(MBB.begin()),
               MBB.findDebugLoc(MBB.begin()));
  return true;
}
