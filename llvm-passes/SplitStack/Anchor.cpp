//===- Anchor.cpp - A return stack that follows the frame -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Misfits.h"
#include "SplitStack/Toggles.h"
#include "X86/FrameOffsets.h"
#include "X86/Marks.h"
#include "abi/Mirror.h"
#include "abi/SplitStack.h"
#include "abi/Symbols.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;
using x86::Builder;

/// A smaller local has no room for a function's frame and its red zone.
static constexpr int64_t SmallestStack = 256;

/// In a frame of this size, the anchors at the top and at the bottom coincide.
static constexpr int64_t SmallestFrame =
    BACKSTOP_BOTTOM_ANCHOR - BACKSTOP_TOP_ANCHOR;

static bool mayHoldStack(const MachineFrameInfo &MFI) {
  return MFI.hasVarSizedObjects() ||
         any_of(seq(MFI.getObjectIndexEnd()), [&](int I) {
           return !MFI.isDeadObjectIndex(I) && !MFI.isSpillSlotObjectIndex(I) &&
                  MFI.getObjectSize(I) >= SmallestStack;
         });
}

Anchor splitstack::anchorOf(const x86::ISA &X86, const MachineFunction &MF) {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  bool ReadsAddress = readsReturnAddress(MF.getFunction());
  bool IsNeededAgain = ReadsAddress || any_of(MF, [&](const auto &MBB) {
                         return any_of(MBB, [&](const MachineInstr &MI) {
                           return losesReturnStack(X86, MI);
                         });
                       });
  bool HoldsStack = mayHoldStack(MFI) && (IsNeededAgain || mayCall(X86, MF));
  if (!IsNeededAgain && !HoldsStack)
    return Anchor::None;
  // The runtime finds the return address by the anchor at the top.
  if (MFI.hasVarSizedObjects() || (HoldsStack && ReadsAddress) ||
      MF.getSubtarget().getRegisterInfo()->hasStackRealignment(MF))
    return Anchor::Moving;
  return HoldsStack ? Anchor::Bottom : Anchor::Top;
}

bool splitstack::handlesAnchor(const MachineInstr &MI) {
  return x86::markOf(MI) == x86::Mark::Anchor;
}

bool splitstack::movesAnchor(const MachineInstr &MI) {
  return x86::isInertCall(MI) && MI.getOperand(0).isSymbol() &&
         StringRef(MI.getOperand(0).getSymbolName()) ==
             symbols::SplitStackMoveAnchor;
}

static void findSlot(Builder &B, MCRegister Reg) {
  B.shiftRight(BACKSTOP_SLOT_SHIFT, Reg);
  B.addVariable(symbols::SplitStackOrigin, Reg);
}

void splitstack::locateAnchor(const x86::ISA &X86, Builder &B, Anchor Kind) {
  B.loadAddress({X86.R14, Kind == Anchor::Bottom ? BACKSTOP_BOTTOM_ANCHOR
                                                 : BACKSTOP_TOP_ANCHOR - 8},
                X86.R11);
  findSlot(B, X86.R11);
}

/// \p Depth is the distance from rsp up to the place of the return address.
static Error findAnchorAfter(const x86::ISA &X86, MachineInstr &MI, Anchor Kind,
                             std::optional<int64_t> Depth) {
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
  // LLVM pushes the frame pointer around assembly that overwrites it.
  auto SetsRBP = [&](const MachineInstr &Each) {
    return Each.definesRegister(X86.RBP, TRI);
  };
  if (Kind != Anchor::Moving &&
      MF.getSubtarget().getFrameLowering()->hasFP(MF) && SetsRBP(MI)) {
    After = std::find_if(After, MBB.end(), SetsRBP);
    if (After == MBB.end())
      return createStringError("its assembly overwrites both rbp and r14");
    ++After;
    Depth.reset();
  }
  // longjmp lands on endbr64.
  while (After != MBB.end() &&
         (After->getOpcode() == X86.ENDBR64 || After->isCFIInstruction()))
    ++After;

  // Offsets are lost only within the frame.
  int64_t FrameSize = MF.getFrameInfo().getStackSize();
  int64_t Offset = BACKSTOP_BOTTOM_ANCHOR;
  if (Kind == Anchor::Top)
    Offset = Depth.value_or(FrameSize) + BACKSTOP_TOP_ANCHOR;
  else if (Kind == Anchor::Bottom)
    Offset += Depth.value_or(FrameSize) - FrameSize;
  // An unwinder may need r14 in the meantime.
  bool IsR11Free = !MI.isInlineAsm() && MI.getOpcode() != X86.TLS_desc64;
  MCRegister Scratch = IsR11Free ? X86.R11 : X86.R14;
  Builder B(X86, MBB, After, MI.getDebugLoc(), x86::MarkFlag);
  if (Kind == Anchor::Moving) {
    B.move(X86.RSP, Scratch);
    B.andConstant(-16, Scratch);
    B.loadAddress({Scratch, Offset}, Scratch);
  } else {
    B.loadAddress({X86.RSP, Offset}, Scratch);
  }
  findSlot(B, Scratch);
  B.move(Scratch, X86.R14);
  return Error::success();
}

static void moveAnchor(const x86::ISA &X86, MachineBasicBlock &MBB,
                       MachineBasicBlock::iterator Where) {
  MachineInstr *Call = Builder(X86, MBB, Where, MBB.findDebugLoc(Where))
                           .callInert(symbols::SplitStackMoveAnchor);
  // This routine keeps the flags too.
  Call->removeOperand(Call->findRegisterDefOperandIdx(X86.EFLAGS, nullptr));
}

/// By then the frame has been probed, so an overflow cannot take the anchor to
/// the slots of another stack.
static void moveAnchorAfterPrologue(const x86::ISA &X86, MachineFunction &MF) {
  MachineInstr *Last = nullptr;
  for (MachineBasicBlock *MBB : ReversePostOrderTraversal(&MF))
    for (MachineInstr &MI : *MBB)
      if (MI.getFlag(MachineInstr::FrameSetup) && !MI.isMetaInstruction())
        Last = &MI;
  assert(Last && "a function with a local has a prologue");
  MachineBasicBlock *MBB = Last->getParent();
  auto After = std::next(MachineBasicBlock::iterator(Last));
  // The prologue may end with the loop that probes the frame.
  if (Last->isTerminator()) {
    MBB = *find_if(MBB->successors(), [&](auto *Next) { return Next != MBB; });
    assert(MBB->pred_size() == 1 && "only the loop leads to its exit");
    After = MBB->begin();
  }
  while (After != MBB->end() && After->isCFIInstruction())
    ++After;
  moveAnchor(X86, *MBB, After);
}

Error splitstack::followAnchor(const x86::ISA &X86, MachineFunction &MF,
                               Anchor Kind) {
  if (Kind == Anchor::None)
    return Error::success();
  if (Kind == Anchor::Bottom)
    moveAnchorAfterPrologue(X86, MF);
  x86::FrameOffsets Offsets(X86, MF);
  for (MachineBasicBlock &MBB : MF) {
    x86::FrameState State = Offsets.atStartOf(MBB);
    for (MachineInstr &MI : MBB) {
      // The anchor is safe, and can be moved, only while the frame is whole.
      if (isBelowLocals(Kind) && State.SP && -*State.SP < SmallestFrame &&
          !x86::isInertCall(MI) && needsDataStack(X86, MI))
        return createStringError(
            "its prologue or epilogue needs rsp on the data stack");
      Offsets.step(MI, State);
      // Only these can start a fibre, or leave a signal no sign of the anchor.
      bool RunsOtherCode = MI.isCall() && !MI.isReturn();
      if (Kind == Anchor::Moving && !handlesAnchor(MI) &&
          !x86::isInertCall(MI) && !MI.getFlag(MachineInstr::FrameSetup) &&
          (RunsOtherCode || needsDataStack(X86, MI)))
        moveAnchor(X86, MBB, MI);
      if (!losesReturnStack(X86, MI))
        continue;
      std::optional<int64_t> Depth;
      if (State.SP)
        Depth = -*State.SP;
      if (Error E = findAnchorAfter(X86, MI, Kind, Depth))
        return E;
    }
  }
  return Error::success();
}
