//===- Decoys.cpp - A decoy beside each return address --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Decoys.h"
#include "Diversify/Permutation.h"
#include "Diversify/Request.h"
#include "Support/Environment.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "abi/Symbols.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/MC/MCContext.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;
using x86::Builder;
using x86::WordSize;

/// The bytes that the decoy and the padding take.
static int64_t addedTo(const MachineFunction &MF) {
  return alignTo(WordSize,
                 MF.getSubtarget().getFrameLowering()->getStackAlign());
}

/// The register in which a decoy is passed.
static MCRegister carrierIn(const x86::ISA &X86, const MachineFunction &MF) {
  return isInKernel(MF.getFunction()) ? X86.RAX : X86.R11;
}

bool diversify::isRealBelow(const MachineFunction &MF) {
  return Random(MF.getFunction(), "order").below(2);
}

void diversify::makeRoomForDecoy(MachineFunction &MF) {
  MachineFrameInfo &MFI = MF.getFrameInfo();
  for (int I = MFI.getObjectIndexBegin(); I != 0; ++I) {
    if (MFI.isDeadObjectIndex(I))
      continue;
    // The word just below the arguments is the return address.
    int64_t Offset = MFI.getObjectOffset(I);
    if (Offset >= -WordSize)
      MFI.setObjectOffset(I, Offset + (Offset < 0 && isRealBelow(MF)
                                           ? addedTo(MF) - WordSize
                                           : addedTo(MF)));
  }
}

static void shiftUnwindRules(MachineFunction &MF) {
  int64_t Added = addedTo(MF);
  for (MachineBasicBlock &MBB : MF) {
    for (MachineInstr &MI : MBB) {
      if (!MI.isCFIInstruction())
        continue;
      MachineOperand &Index = MI.getOperand(0);
      MCCFIInstruction Rule = MF.getFrameInstructions()[Index.getCFIIndex()];
      if (Rule.getOperation() == MCCFIInstruction::OpDefCfa)
        Rule = MCCFIInstruction::cfiDefCfa(nullptr, Rule.getRegister(),
                                           Rule.getOffset() + Added);
      else if (Rule.getOperation() == MCCFIInstruction::OpDefCfaOffset)
        Rule = MCCFIInstruction::cfiDefCfaOffset(nullptr,
                                                 Rule.getOffset() + Added);
      else if (Rule.getOperation() == MCCFIInstruction::OpOffset)
        Rule = MCCFIInstruction::createOffset(nullptr, Rule.getRegister(),
                                              Rule.getOffset() - Added);
      else
        continue;
      MI.removeOperand(0);
      MI.addOperand(MachineOperand::CreateCFIIndex(MF.addFrameInst(Rule)));
    }
  }
}

/// Makes \p Call's target independent of the decoy's register, if it can.
static bool vacateCarrier(const x86::ISA &X86, MachineInstr &Call) {
  const MachineFunction &MF = *Call.getMF();
  const TargetRegisterInfo *TRI = MF.getSubtarget().getRegisterInfo();
  MCRegister Carrier = carrierIn(X86, MF);
  if (!Call.readsRegister(Carrier, TRI))
    return true;
  // LLVM allows no tail call through r10.
  MCRegister Spare = Carrier != X86.R11 ? X86.R11
                     : Call.isReturn()  ? X86.RAX
                                        : X86.R10;
  bool IsArgument = any_of(Call.implicit_operands(), [&](auto &MO) {
    return MO.isReg() && MO.isUse() && TRI->regsOverlap(MO.getReg(), Carrier);
  });
  if (IsArgument || Call.readsRegister(Spare, TRI) ||
      !(X86.usableIn(MF) & X86.setOf(Spare)) ||
      !(Call.isReturn() || Call.modifiesRegister(Spare, TRI)))
    return false;
  MachineInstr &Start = x86::startOfBranch(X86, Call);
  Builder(X86, *Call.getParent(), Start, Call.getDebugLoc())
      .move(Carrier, Spare);
  for (MachineInstr *MI : {&Start, &Call})
    for (MachineOperand &MO : MI->explicit_uses())
      if (MO.isReg() && MO.getReg() == Carrier)
        MO.setReg(Spare);
  return true;
}

namespace {
/// Emits the code around the frame, with the rules that describe it.
class Header {
public:
  Header(const x86::ISA &X86, MachineFunction &MF)
      : X86(X86), MF(MF), Added(addedTo(MF)), IsRealBelow(isRealBelow(MF)) {}

  void enter();
  void leave(MachineInstr &Exit);

private:
  /// Tells the unwinder that rsp lies \p Depth bytes below the arguments.
  /// Unless
  /// \p Real is zero, the real return address lies that far below them.
  void describe(MachineBasicBlock &MBB, MachineBasicBlock::iterator Where,
                int64_t Depth, int64_t Real = 0);
  int64_t real() const { return IsRealBelow ? 2 * WordSize : 0; }

  const x86::ISA &X86;
  MachineFunction &MF;
  int64_t Added;
  bool IsRealBelow;
};
} // namespace

void Header::describe(MachineBasicBlock &MBB, MachineBasicBlock::iterator Where,
                      int64_t Depth, int64_t Real) {
  if (!MF.needsFrameMoves())
    return;
  CFIInstBuilder CFI(MBB, Where, MachineInstr::NoFlags);
  CFI.buildDefCFAOffset(Depth);
  if (Real)
    CFI.buildOffset(X86.RIP, -Real);
}

void Header::enter() {
  MachineBasicBlock &MBB = MF.front();
  MachineBasicBlock::iterator Where = x86::firstInsertionPoint(X86, MBB);
  Builder B(X86, MBB, Where, {}, MachineInstr::FrameSetup);
  if (IsRealBelow)
    B.push(x86::Address{X86.RSP});
  else
    B.push(carrierIn(X86, MF), /*IsLive=*/false);
  describe(MBB, Where, 2 * WordSize, real());
  if (IsRealBelow)
    B.spill(carrierIn(X86, MF), {X86.RSP, WordSize});
  if (Added == 2 * WordSize)
    B.push(X86.RDI, /*IsLive=*/false);
  else
    B.loadAddress({X86.RSP, WordSize - Added}, X86.RSP);
  describe(MBB, Where, Added + WordSize);
}

void Header::leave(MachineInstr &Exit) {
  assert(Exit.isReturn() &&
         "the decoy is removed only at a return or a tail call");
  MachineBasicBlock &MBB = *Exit.getParent();
  // The callee of a tail call takes the decoy over.
  bool PassesDecoy = Exit.isCall() && !x86::isReturnThunkJump(Exit) &&
                     vacateCarrier(X86, Exit);
  MachineInstr &Start = x86::startOfBranch(X86, Exit);
  Builder B(X86, MBB, Start, Exit.getDebugLoc(), MachineInstr::FrameDestroy);
  if (PassesDecoy)
    B.load({X86.RSP, IsRealBelow ? Added : Added - WordSize},
           carrierIn(X86, MF));
  B.loadAddress({X86.RSP, IsRealBelow ? Added - WordSize : Added}, X86.RSP);
  describe(MBB, Start, IsRealBelow ? 2 * WordSize : WordSize);
  // A kernel's tools know only the plain return.
  if (IsRealBelow && (Exit.isCall() || isInKernel(MF.getFunction()))) {
    B.pop(x86::Address{X86.RSP});
    describe(MBB, Start, WordSize, /*Real=*/WordSize);
  } else if (IsRealBelow) {
    // This leaves both words as they were, so a dead frame tells nothing.
    B.build(X86.RETI64).addImm(WordSize).copyImplicitOps(Exit);
    Exit.eraseFromParent();
  }
  if (MachineBasicBlock *Next = MBB.getNextNode())
    describe(*Next, Next->begin(), Added + WordSize, real());
}

Error diversify::keepDecoy(const x86::ISA &X86, MachineFunction &MF) {
  shiftUnwindRules(MF);
  Header Code(X86, MF);
  for (MachineBasicBlock &MBB : MF) {
    if (!MBB.isReturnBlock())
      continue;
    if (!MBB.back().isCall() && MBB.back().getOpcode() != X86.RET64)
      return createStringError("it returns in an unusual way");
    Code.leave(MBB.back());
  }
  Code.enter();
  return Error::success();
}

void diversify::passDecoys(const x86::ISA &X86, MachineFunction &MF) {
  MCRegister Carrier = carrierIn(X86, MF);
  SmallVector<MachineInstr *> Calls;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (x86::isOrdinaryCall(MI) &&
          MI.modifiesRegister(Carrier, MF.getSubtarget().getRegisterInfo()))
        Calls.push_back(&MI);

  bool Traps = settingsOf(MF.getFunction()).OnViolation == Response::Trap;
  Random RNG(MF.getFunction(), "tripwires");
  SmallVector<MachineBasicBlock *, 0> Ends = findEnds(MF);
  // Without this, neighbouring tripwires would be in the order of their calls.
  shuffle(Calls.begin(), Calls.end(), RNG);
  for (MachineInstr *Call : Calls) {
    if (!vacateCarrier(X86, *Call))
      continue;
    MachineBasicBlock &Tripwire = createBlockInGap(Ends, RNG);
    Builder Trip(X86, Tripwire, Tripwire.end());
    if (isInKernel(MF.getFunction())) {
      Tripwire.addLiveIn(Carrier);
      Trip.trapNaming({Carrier}, Carrier);
    } else if (Traps) {
      Trip.trap();
    } else {
      Trip.callPreserving(symbols::DiversifyTripwire);
    }
    MCSymbol *Label = MF.getContext().createTempSymbol("tripwire");
    Tripwire.front().setPreInstrSymbol(MF, Label);
    Builder(X86, *Call->getParent(), x86::startOfBranch(X86, *Call),
            Call->getDebugLoc())
        .loadAddress(Label, Carrier);
  }
}
