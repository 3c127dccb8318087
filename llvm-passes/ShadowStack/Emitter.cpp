//===- Emitter.cpp - Turn a plan into instructions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Emitter.h"
#include "X86/Blocks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Address;
using x86::Builder;

static constexpr char EnterEarly[] = "__backstop_shadowstack_enter_early";
static constexpr char EnterThread[] = "__backstop_shadowstack_enter_thread";
static constexpr char ThreadPending[] = "__backstop_shadowstack_thread_pending";

namespace {

/// Hands out registers at a function's entry or exit. When none is free, it
/// parks one in the red zone, below where a call would push.
class ScratchPool {
public:
  ScratchPool(const x86::ISA &X86, x86::RegSet Free)
      : X86(X86), Free(Free), Busy(x86::AllScratch & ~Free) {}

  MCRegister take(Builder &B) {
    if (Free)
      return X86.take(Free);
    Parked.push_back(X86.take(Busy));
    B.spill(Parked.back(), parkingSlot(Parked.size() - 1));
    return Parked.back();
  }

  void restore(Builder &B) const {
    for (auto [Index, Reg] : enumerate(Parked))
      B.load(parkingSlot(Index), Reg);
  }

  bool mustPark() const { return !Free; }
  bool isParked(MCRegister Reg) const { return is_contained(Parked, Reg); }

private:
  Address parkingSlot(int64_t Index) const {
    return {X86.RSP, -16 - 8 * Index};
  }

  const x86::ISA &X86;
  x86::RegSet Free;
  x86::RegSet Busy;
  SmallVector<MCRegister, 2> Parked;
};

/// An exit whose comparison is in place and that still needs its branch.
struct CheckedExit {
  MachineBasicBlock *Check;
  MachineBasicBlock *Leave;
  DebugLoc Loc;
};

class Emitter {
public:
  Emitter(const x86::ISA &X86, MachineFunction &MF, const Plan &P,
          Response OnMismatch)
      : X86(X86), MF(MF), P(P), OnMismatch(OnMismatch),
        Usable(X86.usableIn(MF)) {}

  void run();

private:
  void keepRegisterAlive(MachineBasicBlock &MBB);
  void emitTransfer(const Transfer &T);
  void emitCheck(MachineInstr &Exit, Place Copy);
  void emitFailurePath(ArrayRef<CheckedExit> Exits, MCRegister Expected);
  Address shadowSlot(Builder &B, Address ReturnSlot, MCRegister Reg);
  void markRegistersRestored(MachineBasicBlock &MBB,
                             MachineBasicBlock::iterator Where);

  const x86::ISA &X86;
  MachineFunction &MF;
  const Plan &P;
  Response OnMismatch;
  x86::RegSet Usable;
  /// By the register that holds the expected address.
  SmallMapVector<unsigned, SmallVector<CheckedExit, 2>, 2> Checked;
};

} // namespace

/// Tells later passes that the keeper is live across \p MBB and its calls,
/// whose targets the plan has proved to leave it alone.
void Emitter::keepRegisterAlive(MachineBasicBlock &MBB) {
  MBB.addLiveIn(P.Keeper);
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  for (MachineInstr &MI : MBB) {
    for (MachineOperand &MO : MI.operands()) {
      if (!MO.isRegMask() || MI.isReturn())
        continue;
      uint32_t *Mask = MF.allocateRegMask();
      std::copy_n(MO.getRegMask(),
                  MachineOperand::getRegMaskSize(TRI.getNumRegs()), Mask);
      for (MCPhysReg Part : TRI.subregs_inclusive(P.Keeper))
        Mask[Part / 32] |= 1U << (Part % 32);
      MO.setRegMask(Mask);
    }
  }
}

/// Computes in \p Reg the shadow slot of the return address at \p ReturnSlot.
Address Emitter::shadowSlot(Builder &B, Address ReturnSlot, MCRegister Reg) {
  B.loadAddress(ReturnSlot, Reg);
  B.shiftRight(1, Reg);
  return {Reg, 0, X86.GS};
}

void Emitter::emitTransfer(const Transfer &T) {
  MachineBasicBlock &MBB =
      T.Sources.empty() ? *T.Target : splitEdges(X86, T.Sources, *T.Target);
  if (T.To == Place::Register)
    MBB.removeLiveIn(P.Keeper);
  if (T.From == Place::Register)
    MBB.addLiveIn(P.Keeper);

  bool IsEntry = MBB.isEntryBlock();
  Builder B(X86, MBB, firstInsertionPoint(X86, MBB),
            IsEntry ? DebugLoc() : T.Target->findDebugLoc(T.Target->begin()),
            IsEntry ? MachineInstr::FrameSetup : MachineInstr::NoFlags);
  if (T.To == Place::Register) {
    if (T.From == Place::Stack)
      B.load(T.ReturnSlot, P.Keeper);
    else
      B.load(shadowSlot(B, T.ReturnSlot, P.Keeper), P.Keeper);
    return;
  }

  ScratchPool Pool(X86, Usable & ~X86.liveInto(MBB));
  MCRegister Slot = Pool.take(B);
  MCRegister Value = P.Keeper;
  if (T.From == Place::Stack) {
    Value = Pool.take(B);
    B.load(T.ReturnSlot, Value);
  }
  B.store(Value, shadowSlot(B, T.ReturnSlot, Slot));
  Pool.restore(B);
}

/// Every exit has the frame torn down, rsp at the return address, and the
/// flags dead.
void Emitter::emitCheck(MachineInstr &Exit, Place Copy) {
  MachineBasicBlock &Check = *Exit.getParent();
  DebugLoc Loc = Exit.getDebugLoc();
  Address ReturnSlot = {X86.RSP};

  Builder Before(X86, Check, Exit, Loc);
  ScratchPool Pool(X86, Usable & ~X86.operandsOf(Exit));
  MCRegister Expected = P.Keeper;
  // A path that recovers rejoins this one, and their unwind rules must agree.
  if (OnMismatch == Response::Recover ||
      (Copy == Place::Shadow && Pool.mustPark()))
    markRegistersRestored(Check, Exit);
  if (Copy == Place::Shadow) {
    Expected = Pool.take(Before);
    Before.load(shadowSlot(Before, ReturnSlot, Expected), Expected);
  }
  Before.compare(Expected, ReturnSlot);

  MachineBasicBlock &Leave = x86::splitBefore(Check, Exit);
  Builder After(X86, Leave, Exit, Loc);
  Pool.restore(After);
  if (MF.getFunction().hasFnAttribute("zero-call-used-regs") &&
      !Pool.isParked(Expected))
    After.clear(Expected);
  Checked[Expected.id()].push_back({&Check, &Leave, Loc});
}

/// Epilogues leave the unwind table pointing at the popped copies of the saved
/// registers, which a call or a spill from there overwrites.
void Emitter::markRegistersRestored(MachineBasicBlock &MBB,
                                    MachineBasicBlock::iterator Where) {
  if (!MF.needsFrameMoves())
    return;
  CFIInstBuilder CFI(MBB, Where, MachineInstr::NoFlags);
  if (MF.getSubtarget().getFrameLowering()->hasFP(MF))
    CFI.buildRestore(X86.RBP);
  for (const CalleeSavedInfo &Saved : MF.getFrameInfo().getCalleeSavedInfo())
    CFI.buildRestore(Saved.getReg());
}

/// The location that a report shows for a path that \p Exits share.
static DebugLoc sharedLocation(ArrayRef<CheckedExit> Exits,
                               DISubprogram *Function) {
  const DebugLoc &First = Exits.front().Loc;
  if (!Function || (First && First.getLine() && !First.getInlinedAt() &&
                    all_of(Exits, [&](const CheckedExit &Exit) {
                      return Exit.Loc.isSameSourceLocation(First);
                    })))
    return First;
  return DILocation::get(Function->getContext(), Function->getLine(), 0,
                         Function);
}

void Emitter::emitFailurePath(ArrayRef<CheckedExit> Exits,
                              MCRegister Expected) {
  // Right behind an exit, where at least one branch to it is short.
  MachineBasicBlock &Failure = x86::createBlockAfter(*Exits.back().Leave);
  for (const CheckedExit &Exit : Exits)
    Builder(X86, *Exit.Check, Exit.Check->end(), Exit.Loc)
        .jumpIf(x86::CondNotEqual, Failure);

  Builder B(X86, Failure, Failure.end(),
            sharedLocation(Exits, MF.getFunction().getSubprogram()));
  if (OnMismatch == Response::Trap) {
    B.trap();
    return;
  }

  bool Recover = OnMismatch == Response::Recover;
  if (!Recover)
    markRegistersRestored(Failure, Failure.end());
  StringRef Register = MF.getSubtarget().getRegisterInfo()->getName(Expected);
  B.callPreserving((Twine("__backstop_shadowstack_") +
                    (Recover ? "recover_" : "abort_") + Register.lower())
                       .str())
      .addReg(Expected, RegState::Implicit);
  Failure.addLiveIn(Expected);
  if (!Recover)
    return;
  MachineBasicBlock &Leave = *Exits.front().Leave;
  for (const auto &LiveIn : Leave.liveins())
    Failure.addLiveIn(LiveIn);
  Failure.sortUniqueLiveIns();
  B.jump(Leave);
}

void Emitter::run() {
  SmallVector<std::pair<MachineInstr *, Place>> Exits;
  for (MachineBasicBlock &MBB : MF) {
    Place Copy = P.of(MBB);
    if (Copy == Place::Register)
      keepRegisterAlive(MBB);
    if (Copy != Place::Stack)
      for (MachineInstr &MI : exitsOf(MBB))
        Exits.emplace_back(&MI, Copy);
  }

  if (Place First = P.of(MF.front()); First != Place::Stack)
    emitTransfer({Place::Stack, First, &MF.front(), {}, {X86.RSP}});
  for (const Transfer &T : P.Transfers)
    emitTransfer(T);

  for (auto [Exit, Copy] : Exits) {
    if (isConditionalTailCall(X86, *Exit)) {
      Exit = &expandConditionalTailCall(X86, *Exit);
      if (Copy == Place::Register)
        Exit->getParent()->addLiveIn(P.Keeper);
    }
    emitCheck(*Exit, Copy);
  }

  for (const auto &[Expected, Sharing] : Checked) {
    // A path that recovers has to find its way back, so it cannot be shared.
    if (OnMismatch != Response::Recover)
      emitFailurePath(Sharing, Expected);
    else
      for (const CheckedExit &Exit : Sharing)
        emitFailurePath(Exit, Expected);
  }
}

void shadowstack::emitPlan(const x86::ISA &X86, MachineFunction &MF,
                           const Plan &P, Response OnMismatch) {
  Emitter(X86, MF, P, OnMismatch).run();
}

void shadowstack::emitThreadCheck(const x86::ISA &X86, MachineFunction &MF) {
  MachineBasicBlock &Entry = MF.front();
  MachineBasicBlock::iterator Start = firstInsertionPoint(X86, Entry);
  Builder B(X86, Entry, Start, {}, MachineInstr::FrameSetup);

  // The routine makes the same test itself. A plain call is smaller, and unlike
  // a branch it does not end the prologue in a debugger's eyes.
  x86::RegSet Free = X86.usableIn(MF) & ~X86.liveInto(Entry);
  const Function &F = MF.getFunction();
  if (!Free || F.hasOptNone() || F.hasMinSize()) {
    B.callPreserving(EnterThread);
    return;
  }

  MCRegister Offset = X86.take(Free);
  B.loadThreadOffset(ThreadPending, Offset);
  B.testByte(1, {Offset, 0, X86.FS});
  MachineBasicBlock &Body = x86::splitBefore(Entry, Start);
  MachineBasicBlock &Slow = x86::createBlockAfter(MF.back());
  Builder(X86, Entry, Entry.end(), {}, MachineInstr::FrameSetup)
      .jumpIf(x86::CondNotEqual, Slow);

  Body.clearLiveIns();
  for (const auto &LiveIn : Entry.liveins()) {
    Body.addLiveIn(LiveIn);
    Slow.addLiveIn(LiveIn);
  }
  Builder SetUp(X86, Slow, Slow.end());
  SetUp.callPreserving(EnterThread);
  SetUp.jump(Body);
}

void shadowstack::emitEarlyEntry(const x86::ISA &X86, MachineFunction &MF) {
  MachineBasicBlock &Entry = MF.front();
  Builder(X86, Entry, firstInsertionPoint(X86, Entry), {},
          MachineInstr::FrameSetup)
      .callPreserving(EnterEarly);
}
