//===- Frame.cpp - Address the frame through r14 --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Frame.h"
#include "SplitStack/Calls.h"
#include "X86/Accesses.h"
#include "X86/Arithmetic.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "X86/FrameOffsets.h"
#include "X86/Marks.h"
#include "abi/SplitStack.h"
#include "abi/Symbols.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCContext.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;
using x86::Address;
using x86::Builder;
using x86::WordSize;

static constexpr int64_t BiasOutsideFrame = WordSize;
/// This bias keeps displacements to one byte.
static constexpr int64_t MaxBias = alignDown(INT8_MAX, WordSize);
static_assert(MaxBias + x86::RedZoneSize <= BACKSTOP_SPLIT_RED_ZONE,
              "a signal handler would overwrite data below r14");

static bool movesStackPointer(const x86::ISA &X86, const MachineInstr &MI) {
  return !MI.isReturn() && !emitsNoCode(MI) &&
         (MI.isCall() || MI.definesRegister(X86.RSP, /*TRI=*/nullptr));
}

namespace {

/// Chooses the bias where blocks meet. Any choice is correct, as long as both
/// ends of an edge agree; this one adds no instruction to the usual function.
class BoundaryBiases {
public:
  BoundaryBiases(const x86::ISA &X86, const MachineFunction &MF);

  int64_t biasAtStartOf(const MachineBasicBlock &MBB) const {
    return biasAt(2 * MBB.getNumber());
  }
  int64_t biasAtEndOf(const MachineBasicBlock &MBB) const {
    return biasAt(2 * MBB.getNumber() + 1);
  }

private:
  int64_t biasAt(unsigned Point) const {
    return Classes[Point] == Classes[Outside] ? BiasOutsideFrame : 0;
  }

  /// Two starts or ends of blocks share a class if nothing between them moves
  /// the stack pointer.
  IntEqClasses Classes;
  unsigned Outside;
};

class Rewriter {
public:
  Rewriter(const x86::ISA &X86, MachineFunction &MF, Anchor Kind,
           UnwindTable &Table);

  void rewrite(MachineBasicBlock &MBB, bool StartsOnData);

private:
  using Position = MachineBasicBlock::iterator;

  void describe(Position Where, bool MayLag = false);
  void moveR14(Position Where, int64_t Wanted);
  void materializeBias(Position Where, int64_t Wanted);
  void deferAdjustment(MachineInstr &MI, int64_t Growth);
  bool replace(MachineInstr &MI);
  bool rebase(MachineInstr &MI);
  void substitute(MachineInstr &MI);
  void saveReturnStackPointer(Position Where);
  void restoreReturnStackPointer(MachineInstr &Exit);
  void rewrite(MachineInstr &MI);

  const x86::ISA &X86;
  BoundaryBiases Biases;
  x86::FrameOffsets Offsets;
  UnwindTable &Table;
  Anchor Kind;
  /// The blocks that start before the anchor is set.
  SmallPtrSet<const MachineBasicBlock *, 4> BeforeAnchor;

  MachineBasicBlock *Block = nullptr;
  x86::FrameState Frame;
  bool OnData = false, IsAnchored = false;
  int64_t Bias = 0;
  /// The flag of the instruction that last changed the bias.
  MachineInstr::MIFlag PendingFlag = MachineInstr::NoFlags;
};

} // namespace

BoundaryBiases::BoundaryBiases(const x86::ISA &X86, const MachineFunction &MF)
    : Classes(2 * MF.getNumBlockIDs()), Outside(2 * MF.front().getNumber()) {
  for (const MachineBasicBlock &MBB : MF) {
    unsigned Start = 2 * MBB.getNumber(), End = Start + 1;
    if (!MBB.isEHPad() && none_of(MBB, [&](const MachineInstr &MI) {
          return movesStackPointer(X86, MI);
        }))
      Classes.join(Start, End);
    if (any_of(MBB.terminators(), [](const auto &MI) { return MI.isReturn(); }))
      Classes.join(End, Outside);
    for (const MachineBasicBlock *Next : MBB.successors())
      if (!Next->isEHPad())
        Classes.join(End, 2 * Next->getNumber());
  }
  Classes.compress();
}

Rewriter::Rewriter(const x86::ISA &X86, MachineFunction &MF, Anchor Kind,
                   UnwindTable &Table)
    : X86(X86), Biases(X86, MF), Offsets(X86, MF), Table(Table), Kind(Kind) {
  for (SmallVector<const MachineBasicBlock *> Work = {&MF.front()};
       !Work.empty();) {
    const MachineBasicBlock *MBB = Work.pop_back_val();
    if (BeforeAnchor.insert(MBB).second && Kind == Anchor::Bottom &&
        none_of(*MBB, isAnchorMove))
      append_range(Work, MBB->successors());
  }
}

void Rewriter::describe(Position Where, bool MayLag) {
  Table.describe(Where,
                 {OnData ? X86.RSP : X86.R14, Bias, Frame.SP,
                  OnData ? X86.R14 : X86.RSP, IsAnchored},
                 MayLag);
}

void Rewriter::moveR14(Position Where, int64_t Wanted) {
  DebugLoc Loc = PendingFlag == MachineInstr::FrameSetup
                     ? DebugLoc()
                     : Block->findDebugLoc(Where);
  Builder(X86, *Block, Where, Loc, PendingFlag)
      .loadAddress({X86.R14, Wanted - Bias}, X86.R14);
  Bias = Wanted;
  PendingFlag = MachineInstr::NoFlags;
}

/// Moves r14, if need be, so that the bias is \p Wanted at \p Where.
void Rewriter::materializeBias(Position Where, int64_t Wanted) {
  if (Bias != Wanted) {
    describe(Where, /*MayLag=*/true);
    moveR14(Where, Wanted);
  }
  PendingFlag = MachineInstr::NoFlags;
  describe(Where);
}

static MachineInstr::MIFlag frameFlagOf(const MachineInstr &MI) {
  return MachineInstr::MIFlag(
      MI.getFlags() & (MachineInstr::FrameSetup | MachineInstr::FrameDestroy));
}

/// Erases \p MI, which makes the stack grow by \p Growth, and adds that to the
/// bias. r14 itself moves only when it has to.
void Rewriter::deferAdjustment(MachineInstr &MI, int64_t Growth) {
  assert(!OnData &&
         "while rsp is on the data stack, its adjustments stay as they are");
  if (!isInt<31>(Growth))
    materializeBias(MI, 0);
  Bias += Growth;
  PendingFlag = frameFlagOf(MI);
  if (std::abs(Bias) > MaxBias)
    moveR14(MI, 0);
  MI.eraseFromParent();
}

/// Whether \p MI is a push or a pop that only changes the size of the frame.
static bool onlyResizesFrame(const x86::ISA &X86, const MachineInstr &MI) {
  const MachineOperand &Value = MI.getOperand(0);
  return frameFlagOf(MI) && Value.isReg() &&
         (Value.isDef() || Value.isUndef()) && Value.getReg() != X86.RBP &&
         none_of(MI.getMF()->getFrameInfo().getCalleeSavedInfo(),
                 [&](const CalleeSavedInfo &Saved) {
                   return Saved.getReg() == Value.getReg().asMCReg();
                 });
}

/// If \p MI is a push, a pop, a constant adjustment of rsp or a copy of rsp,
/// replaces it by code that uses r14. Returns whether it did.
bool Rewriter::replace(MachineInstr &MI) {
  Builder B(X86, *Block, MI, MI.getDebugLoc(), frameFlagOf(MI));
  unsigned Opcode = MI.getOpcode();
  if ((Opcode == X86.PUSH64r || Opcode == X86.POP64r) &&
      onlyResizesFrame(X86, MI)) {
    deferAdjustment(MI, Opcode == X86.PUSH64r ? WordSize : -WordSize);
    return true;
  }
  if (Opcode == X86.POP64r) {
    B.load({X86.R14, -Bias}, MI.getOperand(0).getReg());
    deferAdjustment(MI, -WordSize);
    return true;
  }
  if (is_contained({X86.PUSH64r, X86.PUSH64i8, X86.PUSH64i32}, Opcode)) {
    const MachineOperand &Value = MI.getOperand(0);
    if (Value.isReg())
      B.spill(Value.getReg(), {X86.R14, -Bias - WordSize});
    else
      B.storeConstant(Value, {X86.R14, -Bias - WordSize});
    deferAdjustment(MI, WordSize);
    return true;
  }
  std::optional<Address> Sum = x86::sumOf(X86, MI);
  if (!Sum || Sum->Base != X86.RSP || !Sum->isBasePlusOffset())
    return false;
  MCRegister Result = MI.getOperand(0).getReg();
  if (Result == X86.RSP) {
    deferAdjustment(MI, -Sum->Offset);
    return true;
  }
  if (Opcode != X86.MOV64rr || !Bias)
    return false;
  B.loadAddress({X86.R14, -Bias}, Result);
  MI.eraseFromParent();
  return true;
}

/// Folds the bias into \p MI's address, if that is its only use of rsp.
bool Rewriter::rebase(MachineInstr &MI) {
  std::optional<unsigned> First = x86::findAddress(MI.getDesc());
  // The operands of lea do not count as memory.
  if (MI.getOpcode() == X86.LEA64r)
    First = 1;
  if (!First || MI.getOperand(*First + x86::Base).getReg() != X86.RSP ||
      count_if(MI.operands(), [&](const MachineOperand &MO) {
        return MO.isReg() && X86.wholeOf(MO.getReg()) == X86.RSP;
      }) != 1)
    return false;
  MachineOperand &Offset = MI.getOperand(*First + x86::Disp);
  if (!Offset.isImm() || !isInt<32>(Offset.getImm() - Bias))
    return false;
  Offset.setImm(Offset.getImm() - Bias);
  MI.getOperand(*First + x86::Base).setReg(X86.R14);
  return true;
}

/// Makes \p MI name r14 wherever it names rsp.
void Rewriter::substitute(MachineInstr &MI) {
  const TargetRegisterInfo *TRI = MI.getMF()->getSubtarget().getRegisterInfo();
  if (MI.readsRegister(X86.RSP, TRI))
    materializeBias(MI, 0);
  else if (MI.modifiesRegister(X86.RSP, TRI))
    Bias = 0;
  for (MachineOperand &MO : MI.explicit_operands())
    if (MO.isReg() && X86.wholeOf(MO.getReg()) == X86.RSP)
      MO.setReg(X86.samePartOf(X86.R14, MO.getReg(), *TRI));
}

/// Continues the return stack at the anchor, and keeps the old pointer there.
void Rewriter::saveReturnStackPointer(Position Where) {
  assert(Kind != Anchor::None && !IsAnchored &&
         "the anchor is set once on each path, in a function that has one");
  describe(Where);
  Builder B(X86, *Block, Where, {},
            MachineInstr::MIFlag(x86::MarkFlag | MachineInstr::FrameSetup));
  if (Table.hasCancelFrame()) {
    MCContext &Symbols = Block->getParent()->getContext();
    B.loadAddress(Symbols.getOrCreateSymbol(symbols::SplitStackCancelFrame),
                  X86.R11);
    B.store(X86.R11, {X86.RSP, -WordSize});
  }
  locateAnchor(X86, B, Kind);
  // A signal may overwrite whatever lies below rsp, so that moves first.
  B.exchange(X86.R11, X86.RSP);
  Table.describe(Where, {X86.R14, Bias, Frame.SP, X86.R11, IsAnchored});
  B.store(X86.R11, {X86.RSP});
  IsAnchored = true;
}

/// Takes the return stack from the anchor back to the return address.
void Rewriter::restoreReturnStackPointer(MachineInstr &Exit) {
  Builder(X86, *Block, Exit, Exit.getDebugLoc(), x86::MarkFlag)
      .load({X86.RSP}, X86.RSP);
  IsAnchored = false;
  describe(Exit);
}

void Rewriter::rewrite(MachineInstr &MI) {
  if (MI.isCFIInstruction())
    return Table.consume(MI);
  if (emitsNoCode(MI))
    return;
  if (isStackExchange(X86, MI)) {
    materializeBias(MI, 0);
    OnData = !OnData;
    return;
  }
  // Debug information has one offset for the whole body.
  if (PendingFlag == MachineInstr::FrameSetup && !MI.getFlag(PendingFlag))
    materializeBias(MI, 0);
  if (!OnData && MI.isCall() && !MI.isReturn() &&
      (!x86::isInertCall(MI) || isAnchorMove(MI)))
    materializeBias(MI, 0);
  describe(MI);
  if (OnData)
    return;
  if (MI.isReturn()) {
    assert(Bias == BiasOutsideFrame &&
           "at an exit, r14 must be what the caller left in it");
    if (IsAnchored)
      restoreReturnStackPointer(MI);
  } else if (Kind == Anchor::Bottom && isAnchorMove(MI)) {
    saveReturnStackPointer(MI);
    MI.eraseFromParent();
  } else if (!MI.isCall() && !replace(MI) && !rebase(MI)) {
    substitute(MI);
  }
}

void Rewriter::rewrite(MachineBasicBlock &MBB, bool StartsOnData) {
  Block = &MBB;
  Frame = Offsets.atStartOf(MBB);
  OnData = StartsOnData;
  IsAnchored = Kind != Anchor::None && !BeforeAnchor.contains(&MBB);
  Bias = OnData ? 0 : Biases.biasAtStartOf(MBB);
  PendingFlag = MachineInstr::NoFlags;
  Table.enterBlock(MBB);
  Position Start = x86::firstInsertionPoint(X86, MBB);
  // Nothing is described before the instructions that have to come first.
  SmallVector<MachineInstr *> Original(make_pointer_range(
      make_range(MBB.isEntryBlock() ? Start : MBB.begin(), MBB.end())));
  if (MBB.isEntryBlock() && (Kind == Anchor::Top || Kind == Anchor::Moving))
    saveReturnStackPointer(Start);

  bool HasFinalBias = false;
  auto SetFinalBias = [&](Position Where) {
    if (!OnData && !std::exchange(HasFinalBias, true))
      materializeBias(Where, Biases.biasAtEndOf(MBB));
  };
  for (MachineInstr *MI : Original) {
    x86::FrameState After = Frame;
    Offsets.step(*MI, After);
    if (MI->isTerminator())
      SetFinalBias(MI);
    rewrite(*MI);
    Frame = After;
  }
  // Control may fall through padding into the next block.
  if (!MBB.succ_empty() && MBB.terminators().empty()) {
    SetFinalBias(MBB.end());
    describe(MBB.end());
  }
}

void splitstack::moveFrameToR14(const x86::ISA &X86, MachineFunction &MF,
                                const Toggles &Placed, Anchor Kind,
                                UnwindTable &Table) {
  Rewriter Blocks(X86, MF, Kind, Table);
  for (MachineBasicBlock &MBB : MF) {
    Blocks.rewrite(MBB, Placed.OnData.contains(&MBB));
    MBB.addLiveIn(X86.R14);
    MBB.sortUniqueLiveIns();
    for (MachineInstr &MI : MBB)
      MI.clearRegisterKills(X86.R14, /*RegInfo=*/nullptr);
  }
}

void splitstack::touchFrame(const x86::ISA &X86, MachineFunction &MF) {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  bool SavesRegisters = !MFI.getCalleeSavedInfo().empty() ||
                        MF.getSubtarget().getFrameLowering()->hasFP(MF);
  constexpr uint64_t HalfPage = 2048;
  if (!MFI.hasCalls() || (SavesRegisters && MFI.getStackSize() < HalfPage))
    return;
  MachineInstr *Last = nullptr;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (MI.getFlag(MachineInstr::FrameSetup) && movesStackPointer(X86, MI))
        Last = &MI;
  if (!Last)
    return;
  MachineBasicBlock &MBB = *Last->getParent();
  auto After =
      find_if(make_range(std::next(Last->getIterator()), MBB.instr_end()),
              [](const MachineInstr &MI) { return !MI.isCFIInstruction(); });
  Builder(X86, MBB, After, {}, MachineInstr::FrameSetup)
      .storeZero({X86.RSP, -WordSize});
}

int64_t splitstack::biasOfBody(const MachineFunction &MF) {
  return MF.getFrameInfo().getStackSize() ? 0 : BiasOutsideFrame;
}
