//===- Calls.cpp - Send each call to its callee or to the runtime ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Calls.h"
#include "SplitStack/Entries.h"
#include "SplitStack/Outcome.h"
#include "SplitStack/ReturnsTwice.h"
#include "SplitStack/Shortcuts.h"
#include "Support/Request.h"
#include "X86/Assembly.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "X86/MachinePass.h"
#include "X86/Marks.h"
#include "abi/Symbols.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static bool isThroughMemory(const x86::ISA &X86, const MachineInstr &MI) {
  return is_contained({X86.CALL64m, X86.CALL64m_NT, X86.TAILJMPm64},
                      MI.getOpcode());
}

static bool isThroughRegister(const x86::ISA &X86, const MachineInstr &MI) {
  return is_contained({X86.CALL64r, X86.CALL64r_NT, X86.TAILJMPr64},
                      MI.getOpcode());
}

static bool isDirect(const x86::ISA &X86, const MachineInstr &MI) {
  return is_contained({X86.CALL64pcrel32, X86.TAILJMPd64, X86.TAILJMPd64_CC},
                      MI.getOpcode());
}

/// The operand for the symbol that \p MI calls, directly or through the global
/// offset table.
static const MachineOperand *namedTarget(const x86::ISA &X86,
                                         const MachineInstr &MI) {
  if (isDirect(X86, MI))
    return &MI.getOperand(0);
  if (isThroughMemory(X86, MI) &&
      MI.getOperand(x86::Disp).getTargetFlags() == X86.GotPCRel)
    return &MI.getOperand(x86::Disp);
  return nullptr;
}

static const GlobalValue *calleeOf(const x86::ISA &X86,
                                   const MachineInstr &MI) {
  const MachineOperand *Target = namedTarget(X86, MI);
  return Target && Target->isGlobal() ? Target->getGlobal() : nullptr;
}

bool splitstack::isNativeCall(const x86::ISA &X86, const MachineInstr &MI) {
  if (is_contained({X86.TLS_addr64, X86.TLS_base_addr64, X86.TLS_desc64},
                   MI.getOpcode()))
    return true;
  if (!MI.isCall() || MI.isReturn() || x86::isInertCall(MI))
    return false;
  if (const auto *Callee = dyn_cast_or_null<Function>(calleeOf(X86, MI)))
    return Callee->hasFnAttribute(Attribute::ReturnsTwice);
  return MI.hasRegisterImplicitUseOperand(X86.DS);
}

namespace {
/// A call loses its flags when LLVM hoists the load of its target, or folds a
/// load into it, but keeps its operands. So an unused register is added to
/// each call that returns twice.
struct MarkCallsPass : x86::MachinePass {
  static char ID;
  MarkCallsPass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachinePass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!MF.exposesReturnsTwice() || !isProtected(MF.getFunction()) ||
        !x86::isSupportedTarget(MF))
      return false;
    const x86::ISA &X86 = isaOf(MF);
    for (MachineBasicBlock &MBB : MF) {
      const bool IsIsolated =
          MBB.getBasicBlock() && isIsolatedCall(*MBB.getBasicBlock());
      for (MachineInstr &MI : MBB)
        if (x86::markOf(MI) == x86::Mark::ReturnsTwice ||
            (IsIsolated && MI.isCall()))
          MachineInstrBuilder(MF, MI).addReg(X86.DS, RegState::Implicit);
    }
    return true;
  }
};
} // namespace

char MarkCallsPass::ID = 0;
char &splitstack::MarkCallsPassID = MarkCallsPass::ID;

static RegisterPass<MarkCallsPass>
    Registration("backstop-splitstack-mark-calls",
                 "Backstop Split Stack Call Marking");

bool splitstack::losesReturnStack(const x86::ISA &X86, const MachineInstr &MI) {
  auto Text = [&] { return StringRef(MI.getOperand(0).getSymbolName()); };
  if (MI.isInlineAsm())
    return Text().contains_insensitive("r14") || x86::assemblyCalls(Text());
  return isNativeCall(X86, MI);
}

bool splitstack::mayCall(const x86::ISA &X86, const MachineFunction &MF) {
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB, [&](const MachineInstr &MI) {
      return (MI.isCall() && !MI.isReturn() && !x86::isInertCall(MI)) ||
             isNativeCall(X86, MI) || MI.isStackAligningInlineAsm();
    });
  });
}

bool splitstack::isSplitCall(const x86::ISA &X86, const MachineInstr &MI) {
  return MI.isCall() && MI.hasRegisterImplicitUseOperand(X86.R14);
}

/// Makes \p MI a direct call, and returns the operand for its target.
static MachineOperand &makeDirect(const x86::ISA &X86, MachineInstr &MI) {
  assert(MI.isCall() && "only a call or a tail call has a target to replace");
  MachineFunction &MF = *MI.getMF();
  if (isThroughMemory(X86, MI)) {
    constexpr unsigned Dropped = x86::NumAddressOperands - 1;
    for (unsigned I = Dropped; I; --I)
      MI.removeOperand(I);
    MI.dropMemRefs(MF);
    // Debug information knows the results by their positions.
    if (unsigned Old = MI.peekDebugInstrNum()) {
      MI.dropDebugNumber();
      for (const MachineOperand &Result : MI.all_defs())
        MF.makeDebugValueSubstitution(
            {Old, Result.getOperandNo() + Dropped},
            {MI.getDebugInstrNum(), Result.getOperandNo()});
    }
  }
  if (!isDirect(X86, MI))
    MI.setDesc(MF.getSubtarget().getInstrInfo()->get(
        MI.isReturn() ? X86.TAILJMPd64 : X86.CALL64pcrel32));
  return MI.getOperand(0);
}

/// A reference from the global offset table would have its resolver run before
/// the other entries are filled in.
static bool isPreemptibleIFunc(const GlobalValue *Callee) {
  return isa_and_nonnull<GlobalIFunc>(Callee) && !Callee->isDSOLocal();
}

/// Makes \p MI call \p Routine, which then calls the original target.
static void callThroughRuntime(const x86::ISA &X86, MachineInstr &MI,
                               const char *Routine) {
  x86::Builder B(X86, *MI.getParent(), MI, MI.getDebugLoc());
  if (isThroughMemory(X86, MI))
    B.load(x86::Address::of(MI, 0), X86.R11);
  else if (isPreemptibleIFunc(calleeOf(X86, MI)))
    B.loadAddress({X86.RIP, 0, {}, {}, 1, &MI.getOperand(0)}, X86.R11);
  else if (isDirect(X86, MI))
    B.loadFromGOT(MI.getOperand(0), X86.R11);
  else if (MI.getOperand(0).isUndef())
    B.build(TargetOpcode::IMPLICIT_DEF).addDef(X86.R11);
  else
    B.move(MI.getOperand(0).getReg(), X86.R11);
  makeDirect(X86, MI).ChangeToES(Routine);
  MachineInstrBuilder(*MI.getMF(), MI).addReg(X86.R11, RegState::Implicit);
}

static bool isR10Free(const x86::ISA &X86, const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  return (X86.usableIn(MF) & X86.setOf(X86.R10)) &&
         !MI.hasRegisterImplicitUseOperand(X86.R10) &&
         (MI.isReturn() ||
          MI.modifiesRegister(X86.R10, MF.getSubtarget().getRegisterInfo()));
}

/// Tests the target in r11 ahead of \p MI, which calls the runtime only if it
/// is not protected. That saves a jump, and gives each site a prediction of its
/// own.
static void dispatchInLine(const x86::ISA &X86, MachineInstr &MI) {
  const DebugLoc &Loc = MI.getDebugLoc();
  MachineFunction &MF = *MI.getMF();
  MachineBasicBlock &Lower = *MI.getParent();
  MachineBasicBlock &Call = x86::splitBefore(Lower, MI);
  MachineBasicBlock &Protected = x86::splitBefore(Lower, Lower.end());
  MachineBasicBlock &Upper = x86::splitBefore(Lower, Lower.end());
  MachineBasicBlock &Other = x86::createBlockOutOfLine(Call);
  // A call has to stay within the range of its exception handler.
  if (MI.isReturn()) {
    Other.push_back(MF.CloneMachineInstr(&MI));
  } else {
    x86::Builder Detour(X86, Other, Other.end(), Loc);
    Detour.loadAddress({X86.RIP, 0, {}, {}, 1, &MI.getOperand(0)}, X86.R10);
    Detour.jump(Call);
  }
  MCRegister Target = MI.isReturn() ? X86.R11 : X86.R10;
  x86::Builder(X86, Protected, Protected.end(), Loc).move(X86.R11, Target);
  MI.setDesc(MF.getSubtarget().getInstrInfo()->get(
      MI.isReturn() ? X86.TAILJMPr64 : X86.CALL64r));
  MI.getOperand(0).ChangeToRegister(Target, /*isDef=*/false);
  for (auto [MBB, Bound, Condition] :
       {std::tuple(&Lower, symbols::SplitStackCodeStart, x86::CondBelow),
        {&Upper, symbols::SplitStackCodeEnd, x86::CondNoCarry}}) {
    x86::Builder B(X86, *MBB, MBB->end(), Loc);
    B.compareToAddressOf(Bound, X86.R11);
    B.jumpIf(Condition, Other);
  }
  fullyRecomputeLiveIns({&Call, &Other, &Protected, &Upper});
}

/// Routes \p MI to a callee that may or may not be protected.
static void callAny(const x86::ISA &X86, MachineInstr &MI) {
  if (!isR10Free(X86, MI))
    return callThroughRuntime(X86, MI, symbols::SplitStackCallKeepingR10);
  if (const MachineOperand *Target = namedTarget(X86, MI))
    if (const char *Shortcut = findShortcut(*Target))
      return callThroughRuntime(X86, MI, Shortcut);
  if (isDirect(X86, MI) || calleeOf(X86, MI))
    return callThroughRuntime(X86, MI, symbols::SplitStackCall);
  callThroughRuntime(X86, MI, symbols::SplitStackCallPointer);
  if (!MI.getMF()->getFunction().hasOptSize())
    dispatchInLine(X86, MI);
}

static bool isRoutable(const x86::ISA &X86, const MachineInstr &MI) {
  return (isDirect(X86, MI) || isThroughMemory(X86, MI) ||
          isThroughRegister(X86, MI)) &&
         !MI.hasRegisterImplicitUseOperand(X86.R11);
}

static void fillThunk(const x86::ISA &X86, MachineFunction &MF) {
  MachineBasicBlock &MBB = MF.front();
  MBB.erase(MBB.getFirstTerminator(), MBB.end());
  x86::Builder(X86, MBB, MBB.end())
      .build(X86.TAILJMPd64)
      .addGlobalAddress(targetOfThunk(MF.getFunction()));
}

/// LLVM bundles kcfi's check with its call, so that the target cannot pass
/// through memory in between. Routing and toggles keep it in registers, so from
/// here on the check can stand alone.
static void detachTypeChecks(const x86::ISA &X86, MachineBasicBlock &MBB) {
  for (MachineInstr &Header : make_early_inc_range(MBB)) {
    if (!Header.isBundle() ||
        Header.getNextNode()->getOpcode() != X86.KCFI_CHECK)
      continue;
    for (MachineInstr *MI = &Header; MI->isBundledWithSucc();) {
      MI = MI->getNextNode();
      MI->unbundleFromPred();
      for (MachineOperand &Use : MI->all_uses())
        Use.setIsInternalRead(false);
    }
    Header.eraseFromParent();
  }
}

Error splitstack::routeCalls(const x86::ISA &X86, MachineFunction &MF) {
  bool IsThunk = isThunk(MF.getFunction());
  if (IsThunk)
    fillThunk(X86, MF);
  SmallVector<MachineInstr *> Calls;
  for (MachineBasicBlock &MBB : MF) {
    detachTypeChecks(X86, MBB);
    for (MachineInstr &MI : MBB)
      if (MI.isCall() && !isNativeCall(X86, MI))
        Calls.push_back(&MI);
  }

  for (MachineInstr *MI : Calls) {
    if (!isRoutable(X86, *MI))
      return createStringError(
          "it makes a call of an unknown kind, with the instruction " +
          MF.getSubtarget().getInstrInfo()->getName(MI->getOpcode()));
    MachineInstrBuilder(MF, MI).addReg(X86.R14, RegState::Implicit);
    const GlobalValue *Callee = IsThunk ? nullptr : calleeOf(X86, *MI);
    const GlobalValue *Entry = Callee ? splitEntryOf(*Callee) : nullptr;
    if (Entry && isThunk(*Entry) && !isR10Free(X86, *MI))
      Entry = nullptr;
    if (x86::isInertCall(*MI)) {
      // The routine needs no data stack and calls nothing back, so the call
      // stays.
    } else if (Entry) {
      makeDirect(X86, *MI).ChangeToGA(Entry, /*Offset=*/0);
    } else {
      if (x86::isConditionalTailCall(X86, *MI))
        MI = &x86::expandConditionalTailCall(X86, *MI);
      callAny(X86, *MI);
    }
  }
  return Error::success();
}
