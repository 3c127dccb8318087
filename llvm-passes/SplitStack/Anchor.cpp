//===- Anchor.cpp - A return stack that can be found again ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "X86/Blocks.h"
#include "X86/FrameOffsets.h"
#include "X86/Marks.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;
using x86::Address;
using x86::Builder;

bool splitstack::handlesAnchor(const MachineInstr &MI) {
  return x86::markOf(MI) == x86::Mark::Anchor;
}

/// \p Frame is where the return address would be on the data stack. The anchor
/// lies two words below that address's slot, as a native entry takes both.
static void locateAnchor(Builder &B, Address Frame, MCRegister Result) {
  Frame.Offset -= 2 * 16;
  B.loadAddress(Frame, Result);
  B.shiftRight(1, Result);
  B.addVariable("__backstop_splitstack_origin", Result);
}

/// For where the offsets cannot be followed, which is always within the frame.
static Address frameInBody(const x86::ISA &X86, const MachineFunction &MF) {
  if (MF.getSubtarget().getFrameLowering()->hasFP(MF))
    return {X86.RBP, 8};
  return {X86.RSP, int64_t(MF.getFrameInfo().getStackSize())};
}

static Error findAnchorAfter(const x86::ISA &X86, MachineInstr &MI,
                             Address Frame) {
  MachineBasicBlock &MBB = *MI.getParent();
  const MachineFunction &MF = *MBB.getParent();
  const TargetRegisterInfo *TRI = MF.getSubtarget().getRegisterInfo();
  MachineBasicBlock::iterator After =
      std::next(MachineBasicBlock::iterator(MI));
  if (MI.isInlineAsm() &&
      (MI.getOpcode() == TargetOpcode::INLINEASM_BR ||
       MBB.computeRegisterLiveness(TRI, X86.EFLAGS, After, MBB.size()) !=
           MachineBasicBlock::LQR_Dead))
    return createStringError(
        "assembly that names r14 or calls cannot be `asm goto`, or "
        "have the flags as an output");
  // LLVM saves the frame pointer around assembly that overwrites it.
  auto SetsRBP = [&](const MachineInstr &Each) {
    return Each.definesRegister(X86.RBP, TRI);
  };
  if (MF.getSubtarget().getFrameLowering()->hasFP(MF) && SetsRBP(MI)) {
    After = std::find_if(After, MBB.end(), SetsRBP);
    if (After == MBB.end())
      return createStringError("its assembly overwrites both rbp and r14");
    ++After;
    Frame = frameInBody(X86, MF);
  }
  // longjmp lands on endbr64.
  while (After != MBB.end() &&
         (After->getOpcode() == X86.ENDBR64 || After->isCFIInstruction()))
    ++After;
  // An unwinder may need r14 in the meantime.
  bool IsR11Free = !MI.isInlineAsm() && MI.getOpcode() != X86.TLS_desc64;
  MCRegister Scratch = IsR11Free ? X86.R11 : X86.R14;
  Builder B(X86, MBB, After, MI.getDebugLoc(), x86::MarkFlag);
  locateAnchor(B, Frame, Scratch);
  B.move(Scratch, X86.R14);
  return Error::success();
}

/// Whether rbp is at a known distance from the return address. It is not where
/// LLVM realigns the stack first, which it does if assembly takes rbx.
static bool hasOrdinaryFramePointer(const x86::FrameOffsets &Offsets,
                                    const MachineFunction &MF) {
  return any_of(MF, [&](const MachineBasicBlock &MBB) {
    x86::FrameState State = Offsets.atStartOf(MBB);
    return any_of(MBB, [&](const MachineInstr &MI) {
      Offsets.step(MI, State);
      return State.FP.has_value();
    });
  });
}

Error splitstack::findAnchorAgain(const x86::ISA &X86, MachineFunction &MF) {
  x86::FrameOffsets Offsets(X86, MF);
  if (MF.getSubtarget().getFrameLowering()->hasFP(MF) &&
      !hasOrdinaryFramePointer(Offsets, MF))
    return createStringError(
        "its frame is realigned and of variable size, and its assembly "
        "overwrites rbx; move that assembly to a function of its own");
  for (MachineBasicBlock &MBB : MF) {
    x86::FrameState State = Offsets.atStartOf(MBB);
    for (MachineInstr &MI : MBB) {
      Offsets.step(MI, State);
      if (!losesReturnStack(X86, MI))
        continue;
      Address Frame = Offsets.returnSlot(State).value_or(frameInBody(X86, MF));
      if (Error E = findAnchorAfter(X86, MI, Frame))
        return E;
    }
  }
  return Error::success();
}

void splitstack::dropAnchor(const x86::ISA &X86, MachineBasicBlock &MBB,
                            MachineBasicBlock::iterator Where,
                            UnwindTable &Table) {
  Builder B(X86, MBB, Where, {},
            MachineInstr::MIFlag(x86::MarkFlag | MachineInstr::FrameSetup));
  locateAnchor(B, {X86.R14, -8}, X86.R11);
  // A signal may overwrite whatever lies below rsp, so that moves first.
  B.exchange(X86.R11, X86.RSP);
  Table.noteReturnStack(Where, X86.R11, /*IsAnchored=*/false);
  B.store(X86.R11, {X86.RSP});
  Table.noteReturnStack(Where, X86.RSP, /*IsAnchored=*/true);
}

void splitstack::raiseAnchor(const x86::ISA &X86, MachineInstr &MI,
                             UnwindTable &Table) {
  Builder(X86, *MI.getParent(), MI, MI.getDebugLoc(), x86::MarkFlag)
      .load({X86.RSP}, X86.RSP);
  Table.noteReturnStack(MI, X86.RSP, /*IsAnchored=*/false);
}
