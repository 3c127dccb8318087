//===- Reserve.cpp - Room for the split stack -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Reserve.h"
#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Outcome.h"
#include "X86/Builder.h"
#include "X86/MachinePass.h"
#include "abi/SplitStack.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;
using x86::WordSize;

static void pin(const x86::ISA &X86, MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF) {
    MBB.addLiveIn(X86.R14);
    for (MachineInstr &MI : MBB.terminators())
      MachineInstrBuilder(MF, MI).addReg(X86.R14, RegState::Implicit);
    if (MBB.terminators().empty())
      x86::Builder(X86, MBB, MBB.end())
          .build(TargetOpcode::FAKE_USE)
          .addReg(X86.R14, RegState::Implicit);
  }
}

/// The later passes leave r14 alone, as a saved register that is not in use.
static void unpin(const x86::ISA &X86, MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF) {
    MBB.removeLiveIn(X86.R14);
    for (MachineInstr &MI : make_early_inc_range(MBB)) {
      if (!MI.hasRegisterImplicitUseOperand(X86.R14))
        continue;
      if (MI.isFakeUse())
        MI.eraseFromParent();
      else
        MI.removeOperand(MI.findRegisterUseOperandIdx(X86.R14, nullptr));
    }
  }
}

static bool passesArgumentsOnStack(const MachineFunction &MF) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB, [&](const MachineInstr &MI) {
      return TII.isFrameSetup(MI) && TII.getFrameSize(MI);
    });
  });
}

/// Returns the smallest frame whose slots have room for what \p MF puts on the
/// return stack. The size counts the word where the return address would be.
static int64_t leastFrameSize(const x86::ISA &X86, const MachineFunction &MF,
                              Anchor Kind) {
  // The runtime makes room to cross the boundary where there is none, but it
  // cannot move arguments.
  if (isBelowLocals(Kind) ||
      (Kind == Anchor::Top && passesArgumentsOnStack(MF)))
    return BACKSTOP_BOTTOM_ANCHOR - BACKSTOP_TOP_ANCHOR + WordSize;
  if (passesArgumentsOnStack(MF) || (Kind == Anchor::Top && mayCall(X86, MF)))
    return BACKSTOP_CROSSING_FRAME;
  return 0;
}

/// The distance from the top of the frame to its locals, if one of those may be
/// a stack.
static constexpr int64_t AboveLocals =
    x86::StackAlignment - BACKSTOP_TOP_ANCHOR;

/// Keeps the slots of a local that may be a stack clear of the owner's return
/// stack, both above and below.
static void isolateLocals(const x86::ISA &X86, MachineFunction &MF) {
  // Locals start below every fixed object.
  MF.getFrameInfo().CreateFixedObject(WordSize, -AboveLocals,
                                      /*IsImmutable=*/true);
  MF.getFunction().addFnAttr(Attribute::NoRedZone);
  // A use of rsp at the entry keeps shrink-wrapping from moving the prologue.
  x86::Builder(X86, MF.front(), MF.front().begin())
      .build(TargetOpcode::FAKE_USE)
      .addReg(X86.RSP, RegState::Implicit);
}

static void padFrame(const x86::ISA &X86, MachineFunction &MF) {
  Anchor Kind = anchorOf(X86, MF);
  if (isBelowLocals(Kind))
    isolateLocals(X86, MF);
  int64_t Missing = leastFrameSize(X86, MF, Kind);
  if (!Missing)
    return;
  MachineFrameInfo &MFI = MF.getFrameInfo();
  BitVector Saved;
  MF.getSubtarget()
      .getFrameLowering()
      ->TargetFrameLowering::determineCalleeSaves(MF, Saved);
  Missing -= std::max<int64_t>(WordSize + WordSize * Saved.count(),
                               isBelowLocals(Kind) ? AboveLocals : 0);
  // Alignment rounds the frame of a function that calls up to 16 bytes.
  if (mayCall(X86, MF))
    Missing -= WordSize;
  for (int I = 0; I != MFI.getObjectIndexEnd(); ++I)
    if (!MFI.isDeadObjectIndex(I))
      Missing -= MFI.getObjectSize(I);
  if (Missing > 0)
    MFI.CreateStackObject(Missing, Align(1), /*isSpillSlot=*/false);
}

namespace {
class ReservePass : public x86::MachinePass {
public:
  explicit ReservePass(char &ID) : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachinePass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!isProtected(MF.getFunction()) || !x86::isSupportedTarget(MF))
      return false;
    run(isaOf(MF), MF);
    return true;
  }

private:
  virtual void run(const x86::ISA &X86, MachineFunction &MF) = 0;
};

struct PinPass : ReservePass {
  static char ID;
  PinPass() : ReservePass(ID) {}
  void run(const x86::ISA &X86, MachineFunction &MF) override { pin(X86, MF); }
};

struct ReleasePass : ReservePass {
  static char ID;
  ReleasePass() : ReservePass(ID) {}
  void run(const x86::ISA &X86, MachineFunction &MF) override {
    unpin(X86, MF);
    padFrame(X86, MF);
  }
};
} // namespace

char PinPass::ID = 0;
char ReleasePass::ID = 0;
char &splitstack::PinPassID = PinPass::ID;
char &splitstack::ReleasePassID = ReleasePass::ID;

static RegisterPass<PinPass> RegisterPin("backstop-splitstack-pin",
                                         "Backstop Split Stack Pinning");
static RegisterPass<ReleasePass>
    RegisterRelease("backstop-splitstack-release",
                    "Backstop Split Stack Padding");
