//===- CallSites.cpp - Take the return address at the call site -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/CallSites.h"
#include "ShadowStack/Outcome.h"
#include "X86/Blocks.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/MC/MCContext.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Builder;

/// The bytes of `mov (%rsp), %r10`.
static constexpr int32_t Signature = 0x24148b4c;
/// The bytes of that instruction between two endbr64. They start at the second
/// byte, so that the constant is no branch target itself.
static constexpr uint64_t TrackedSignature = 0xf324148b4cfa1e0f;
static constexpr int64_t SignatureSize = sizeof(Signature), EndBranchSize = 4;

/// Callers ask this before \p F is compiled, so it looks at the IR alone.
static bool takesLink(const x86::ISA &X86, const Function &F,
                      const TargetMachine &TM) {
  // Tracers expect their own code at the entry.
  static constexpr StringLiteral Obstacles[] = {
      "fentry-call", "function-instrument", "patchable-function",
      "xray-instruction-threshold", "no_caller_saved_registers"};
  return !F.isDeclaration() && settingsOf(F).CallSite && !reasonToSkip(F) &&
         is_contained({CallingConv::C, CallingConv::Fast,
                       CallingConv::X86_64_SysV, CallingConv::Win64},
                      F.getCallingConv()) &&
         !F.getAttributes().hasAttrSomewhere(Attribute::Nest) &&
         !F.hasPrologueData() && !TM.Options.EnableIPRA &&
         !F.getFnAttributeAsParsedInteger("patchable-function-entry") &&
         !TM.getSubtargetImpl(F)->isRegisterReservedByUser(X86.R10) &&
         none_of(Obstacles,
                 [&](StringRef Name) { return F.hasFnAttribute(Name); });
}

static MCSymbol *linkEntryOf(const Function &F, const MachineFunction &MF) {
  return MF.getContext().getOrCreateSymbol(
      ".L" + MF.getTarget().getSymbol(&F)->getName() + "$linked");
}

static unsigned countTargetOperands(const x86::ISA &X86,
                                    const MachineInstr &Call) {
  unsigned Opcode = Call.getOpcode();
  if (is_contained({X86.CALL64m, X86.TAILJMPm64}, Opcode))
    return x86::NumAddressOperands;
  return is_contained(
      {X86.CALL64pcrel32, X86.CALL64r, X86.TAILJMPd64, X86.TAILJMPr64}, Opcode);
}

/// Whether r10 and r11 are free at \p Call, once its target has been read.
bool CallSites::canLink(const MachineInstr &Call) const {
  unsigned TargetOperands = countTargetOperands(X86, Call);
  x86::RegSet Both = X86.setOf(X86.R10) | X86.setOf(X86.R11);
  if (!TargetOperands || (X86.usableIn(MF) & Both) != Both)
    return false;
  for (const MachineOperand &MO : drop_begin(Call.operands(), TargetOperands)) {
    if (MO.isReg() && MO.isUse() && (X86.setOf(MO.getReg()) & Both))
      return false;
    if (MO.isRegMask() &&
        !(MO.clobbersPhysReg(X86.R10) && MO.clobbersPhysReg(X86.R11)))
      return false;
  }
  return true;
}

/// A tail call's check comes before it, and may need r11 itself.
MCRegister CallSites::targetRegister(const MachineInstr &Call) const {
  x86::RegSet Free =
      X86.usableIn(MF) & ~X86.setOf(X86.R10) & ~X86.setOf(X86.R11);
  for (const MachineOperand &MO : Call.implicit_operands())
    if (MO.isReg())
      Free &= ~X86.setOf(MO.getReg());
  return Call.isReturn() && Free ? X86.take(Free) : X86.R11;
}

/// Makes \p Call go through a register, and behind the signature if the target
/// has it.
void CallSites::chooseEntry(MachineInstr &Call) {
  MCRegister Entry = targetRegister(Call);
  Builder B(X86, *Call.getParent(), Call, Call.getDebugLoc());
  MachineOperand &Target = Call.getOperand(0);
  unsigned TargetOperands = countTargetOperands(X86, Call);
  if (TargetOperands > 1) {
    MachineInstrBuilder Load = B.build(X86.MOV64rm).addDef(Entry);
    for (unsigned I : seq(TargetOperands))
      Load.add(Call.getOperand(I));
    // An argument may be in the same register as the base.
    Load->clearKillInfo();
    for (unsigned I : reverse(seq(1U, TargetOperands)))
      Call.removeOperand(I);
    Call.dropMemRefs(MF);
  } else if (Target.isReg()) {
    B.move(Target.getReg(), Entry);
  } else {
    B.loadFromGOT(Target, Entry);
  }
  Call.setDesc(MF.getSubtarget().getInstrInfo()->get(
      Call.isReturn() ? X86.TAILJMPr64 : X86.CALL64r));
  Target.ChangeToRegister(Entry, /*isDef=*/false);

  bool Tracked = x86::tracksBranches(MF);
  if (Tracked) {
    B.loadConstant(TrackedSignature, X86.R10);
    B.compare(X86.R10, {Entry, 1});
  } else {
    B.compare32(Signature, {Entry});
  }
  B.loadAddress({Entry, SignatureSize + (Tracked ? EndBranchSize : 0)},
                X86.R10);
  B.moveIf(x86::CondEqual, X86.R10, Entry);
}

void CallSites::link(MachineInstr &Call) {
  const Function *Callee = directCallee(Call);
  if (!Callee || !Callee->hasLocalLinkage())
    chooseEntry(Call);
  else if (takesLink(X86, *Callee, MF.getTarget()))
    LocalCalls.push_back(&Call);
  else
    return;

  Call.addOperand(MachineOperand::CreateReg(X86.R10, /*isDef=*/false,
                                            /*isImp=*/true));
  if (Call.isReturn()) {
    TailCalls.insert(&Call);
    return;
  }
  if (!Call.getPostInstrSymbol())
    Call.setPostInstrSymbol(MF, MF.getContext().createTempSymbol());
  Builder(X86, *Call.getParent(), Call, Call.getDebugLoc())
      .loadAddress(Call.getPostInstrSymbol(), X86.R10);
}

/// Whether \p MI calls code that may be protected and may return. Stubs, probes
/// and hooks have no register mask.
static bool isOrdinaryCall(const MachineInstr &MI) {
  if (!MI.isCall())
    return false;
  const Function *Callee = directCallee(MI);
  return !(Callee && Callee->doesNotReturn()) &&
         any_of(const_mi_bundle_ops(MI),
                [](const MachineOperand &MO) { return MO.isRegMask(); });
}

CallSites::CallSites(const x86::ISA &X86, MachineFunction &MF)
    : X86(X86), MF(MF),
      HasLinkEntry(takesLink(X86, MF.getFunction(), MF.getTarget())) {
  SmallVector<MachineInstr *> Calls;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (isOrdinaryCall(MI))
        Calls.push_back(&MI);
  for (MachineInstr *Call : Calls) {
    if (x86::isConditionalTailCall(X86, *Call))
      Call = &x86::expandConditionalTailCall(X86, *Call);
    if (canLink(*Call))
      link(*Call);
    else
      SkippedCall = true;
  }
}

void CallSites::finish() {
  for (MachineInstr *Call : LocalCalls)
    Call->getOperand(0).ChangeToMCSymbol(linkEntryOf(*directCallee(*Call), MF));
  if (!HasLinkEntry)
    return;

  MachineBasicBlock &Entry = MF.front();
  MachineBasicBlock::iterator Start = x86::firstInsertionPoint(X86, Entry);
  bool IsBranchTarget = Start != Entry.begin();
  Builder B(X86, Entry, Start, {}, MachineInstr::FrameSetup);
  B.load({X86.RSP}, X86.R10);
  std::prev(Start)->setPostInstrSymbol(MF, linkEntryOf(MF.getFunction(), MF));
  if (IsBranchTarget)
    B.build(X86.ENDBR64);
  Entry.removeLiveIn(X86.R10);
}
