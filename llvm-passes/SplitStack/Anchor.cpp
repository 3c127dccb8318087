//===- Anchor.cpp - A return stack that follows the frame -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Anchor.h"
#include "SplitStack/Calls.h"
#include "SplitStack/Legalize.h"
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

bool splitstack::isAnchorCode(const MachineInstr &MI) {
  return x86::markOf(MI) == x86::Mark::StackSwitch;
}

bool splitstack::isAnchorMove(const MachineInstr &MI) {
  return x86::isInertCall(MI) && MI.getOperand(0).isSymbol() &&
         StringRef(MI.getOperand(0).getSymbolName()) ==
             symbols::SplitStackMoveAnchor;
}

/// Turns the data address in \p Reg into that of its slot in the mirror.
static void findSlot(Builder &B, MCRegister Reg) {
  B.shiftRight(BACKSTOP_SLOT_SHIFT, Reg);
  B.addVariable(symbols::SplitStackOrigin, Reg);
}

void splitstack::locateAnchor(const x86::ISA &X86, Builder &B, Anchor Kind) {
  assert(Kind != Anchor::None &&
         "a function without an anchor has no slot for one");
  B.loadAddress({X86.R14, Kind == Anchor::Bottom
                              ? BACKSTOP_BOTTOM_ANCHOR
                              : BACKSTOP_TOP_ANCHOR - x86::WordSize},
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

  // The depth is unknown only in the body, where the whole frame exists.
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
    B.andConstant(-x86::StackAlignment, Scratch);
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

/// After the prologue the frame has been probed, so an overflow cannot take the
/// anchor to the slots of another stack.
static void moveAnchorAfterPrologue(const x86::ISA &X86, MachineFunction &MF) {
  MachineInstr *Last = nullptr;
  for (MachineBasicBlock *MBB : ReversePostOrderTraversal(&MF))
    for (MachineInstr &MI : *MBB)
      if (MI.getFlag(MachineInstr::FrameSetup) && !MI.isMetaInstruction())
        Last = &MI;
  assert(Last && "a function whose local may be a stack must have a prologue");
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
      // The anchor has to be up to date before a call, which may start a fibre.
      // A signal must also find it while rsp is on the data stack.
      bool RunsOtherCode = MI.isCall() && !MI.isReturn();
      if (Kind == Anchor::Moving && !isAnchorCode(MI) &&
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
