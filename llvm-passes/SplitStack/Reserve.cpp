//===- Reserve.cpp - Room for the split stack -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Reserve.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Outcome.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

/// An anchor is a fifth word.
static constexpr int64_t MinAnchoredFrameSize = MinFrameSize + 16;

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

static bool mayCall(const x86::ISA &X86, const MachineFunction &MF) {
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    return any_of(MBB, [&](const MachineInstr &MI) {
      return (MI.isCall() && !MI.isReturn()) || isNativeCall(X86, MI) ||
             MI.isStackAligningInlineAsm();
    });
  });
}

static void padFrame(const x86::ISA &X86, MachineFunction &MF) {
  if (!mayCall(X86, MF))
    return;
  MachineFrameInfo &MFI = MF.getFrameInfo();
  BitVector Saved;
  MF.getSubtarget()
      .getFrameLowering()
      ->TargetFrameLowering::determineCalleeSaves(MF, Saved);
  int64_t Missing = needsAnchor(X86, MF) ? MinAnchoredFrameSize : MinFrameSize;
  // Alignment rounds the frame up to 16 bytes.
  Missing -= 16 + 8 * Saved.count();
  for (int I = 0; I != MFI.getObjectIndexEnd(); ++I) {
    if (MFI.isDeadObjectIndex(I))
      continue;
    // The top of a stack must not own the slots that this function uses.
    if (MFI.getObjectSize(I) >= SmallestStack)
      MFI.setObjectSize(I, MFI.getObjectSize(I) + MinFrameSize);
    Missing -= MFI.getObjectSize(I);
  }
  if (Missing > 0)
    MFI.CreateStackObject(Missing, Align(1), /*isSpillSlot=*/false);
}

namespace {
class ReservePass : public MachineFunctionPass {
public:
  explicit ReservePass(char &ID) : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!isProtected(MF.getFunction()) || !x86::isSupportedTarget(MF))
      return false;
    if (!Instructions)
      Instructions = std::make_unique<x86::ISA>(MF.getSubtarget());
    run(*Instructions, MF);
    return true;
  }

private:
  virtual void run(const x86::ISA &X86, MachineFunction &MF) = 0;

  std::unique_ptr<x86::ISA> Instructions;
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
