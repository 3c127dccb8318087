//===- Emitter.cpp - Turn a plan into instructions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Emitter.h"
#include "ShadowStack/Kernel.h"
#include "X86/Blocks.h"
#include "X86/UnwindRules.h"
#include "abi/Mirror.h"
#include "abi/Symbols.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Address;
using x86::Builder;
using x86::ScratchPool;

namespace {

/// An exit whose comparison is in place and that still needs its branch.
struct CheckedExit {
  MachineBasicBlock *Check;
  MachineBasicBlock *Leave;
  DebugLoc Loc;
};

class Emitter {
public:
  Emitter(const x86::ISA &X86, MachineFunction &MF, const Plan &P,
          const Settings &Wanted, Layout &Shadow, const CallSites *Links)
      : X86(X86), MF(MF), P(P), Wanted(Wanted), Shadow(Shadow), Links(Links),
        Usable(X86.usableIn(MF)) {}

  bool run();

private:
  void keepRegisterAlive(MachineBasicBlock &MBB);
  void emitTransfer(const Transfer &T, MCRegister Source);
  void emitExit(MachineInstr &Exit, Place Copy);
  void replaceWithJump(MachineInstr &Return, MCRegister Target);
  void emitFailurePath(ArrayRef<CheckedExit> Exits, MCRegister Expected);

  const x86::ISA &X86;
  MachineFunction &MF;
  const Plan &P;
  const Settings &Wanted;
  Layout &Shadow;
  const CallSites *Links;
  x86::RegSet Usable;
  bool LeavesRace = false;
  /// The checked exits, by the register that holds the expected address.
  SmallMapVector<unsigned, SmallVector<CheckedExit, 2>, 2> Checked;
};

} // namespace

/// Tells later passes that the copy register is live across \p MBB and its
/// calls, whose targets the plan has proved to leave it alone.
void Emitter::keepRegisterAlive(MachineBasicBlock &MBB) {
  MBB.addLiveIn(P.CopyReg);
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  for (MachineInstr &MI : MBB) {
    for (MachineOperand &MO : MI.operands()) {
      if (!MO.isRegMask() || MI.isReturn())
        continue;
      uint32_t *Mask = MF.allocateRegMask();
      std::copy_n(MO.getRegMask(),
                  MachineOperand::getRegMaskSize(TRI.getNumRegs()), Mask);
      for (MCPhysReg Part : TRI.subregs_inclusive(P.CopyReg))
        Mask[Part / 32] |= 1U << (Part % 32);
      MO.setRegMask(Mask);
    }
  }
}

/// \p Source is the register that a transfer from Place::Register reads.
void Emitter::emitTransfer(const Transfer &T, MCRegister Source) {
  assert(
      T.To != Place::Stack &&
      "once it is distrusted, the address on the stack is never trusted again");
  assert((T.To != Place::Register || P.CopyReg) &&
         "a plan that keeps the copy in a register must name that register");
  MachineBasicBlock &MBB =
      T.Sources.empty() ? *T.Target : splitEdges(X86, T.Sources, *T.Target);
  if (T.To == Place::Register)
    MBB.removeLiveIn(P.CopyReg);
  MCRegister Value = T.From == Place::Register ? Source : MCRegister();
  if (Value)
    MBB.addLiveIn(Value);

  bool IsEntry = MBB.isEntryBlock();
  Builder B(X86, MBB, firstInsertionPoint(X86, MBB),
            IsEntry ? DebugLoc() : T.Target->findDebugLoc(T.Target->begin()),
            IsEntry ? MachineInstr::FrameSetup : MachineInstr::NoFlags);
  ScratchPool Pool(X86, Usable & ~X86.liveInto(MBB));
  if (T.To == Place::Shadow) {
    Pool.withhold(Value);
    Shadow.save(B, Pool, T.ReturnSlot, Value);
  } else if (T.From == Place::Shadow) {
    Pool.withhold(P.CopyReg);
    Shadow.fetch(B, Pool, T.ReturnSlot, P.CopyReg);
  } else if (Value) {
    B.move(Value, P.CopyReg);
  } else {
    B.load(T.ReturnSlot, P.CopyReg);
  }
  Pool.restore(B);
}

/// Every exit has the frame torn down, rsp at the return address, and the
/// flags dead.
void Emitter::emitExit(MachineInstr &Exit, Place Copy) {
  assert(Exit.isReturn() && !isConditionalTailCall(X86, Exit) &&
         "a check overwrites the flags, so it needs an unconditional exit");
  assert(Copy != Place::Stack &&
         "an exit that trusts the stack has no copy to compare with");
  MachineBasicBlock &Check = *Exit.getParent();
  DebugLoc Loc = Exit.getDebugLoc();
  Address ReturnSlot = {X86.RSP};
  bool PassesLink = Links && Links->passesLink(Exit);
  // The registers that a kCFI check overwrites may be the only ones left.
  x86::RegSet Free =
      Usable & (Wanted.InKernel ? unreadBy(X86, Exit) : ~X86.operandsOf(Exit));
  ScratchPool Pool(X86, PassesLink ? Free | X86.setOf(X86.R10) : Free);

  // A path that recovers rejoins this one, and their unwind rules must agree.
  if (Wanted.OnMismatch == Response::Recover ||
      (Copy == Place::Shadow && Shadow.fetchUsesRedZone(Pool)))
    markRegistersRestored(X86, Check, Exit);
  Builder Before(X86, Check, Exit, Loc);
  MCRegister Expected = Copy == Place::Shadow
                            ? Shadow.fetch(Before, Pool, ReturnSlot, {})
                            : P.CopyReg;
  bool Jumps =
      Wanted.Jump && Exit.getOpcode() == X86.RET64 && !Pool.isParked(Expected);
  auto IsParked = [&](const MachineOperand &MO) {
    return MO.isReg() && Pool.isParked(MO.getReg());
  };
  // An exit that cannot jump still takes its target from the stack.
  if (Wanted.Jump && !Jumps)
    LeavesRace |= !Exit.isCall() || any_of(Exit.explicit_operands(), IsParked);

  MachineBasicBlock *Leave = &Check;
  if (!Wanted.Overwrite) {
    Before.compare(Expected, ReturnSlot);
    Leave = &x86::splitBefore(Check, Exit);
    Checked[Expected.id()].push_back({&Check, Leave, Loc});
  } else if (!Jumps) {
    Before.store(Expected, ReturnSlot);
  }

  Builder After(X86, *Leave, Exit, Loc);
  if (PassesLink)
    After.move(Expected, X86.R10);
  Pool.restore(After);
  if (Jumps)
    replaceWithJump(Exit, Expected);
  else if (MF.getFunction().hasFnAttribute("zero-call-used-regs") &&
           !Pool.isParked(Expected) && !PassesLink)
    After.clear(Expected);
  if (Leave != &Check && (Jumps || PassesLink))
    recomputeLiveIns(*Leave);
}

void Emitter::replaceWithJump(MachineInstr &Return, MCRegister Target) {
  assert(Return.getOpcode() == X86.RET64 &&
         "the jump pops the return address alone, and no arguments");
  MachineBasicBlock &MBB = *Return.getParent();
  Builder B(X86, MBB, Return, Return.getDebugLoc());
  B.loadAddress({X86.RSP, x86::WordSize}, X86.RSP);
  if (MF.needsFrameMoves())
    CFIInstBuilder(MBB, Return, MachineInstr::NoFlags).buildDefCFA(X86.RSP, 0);
  // A return site has no endbr64.
  MachineInstrBuilder Jump =
      B.build(x86::tracksBranches(MF) ? X86.JMP64r_NT : X86.JMP64r)
          .addReg(Target);
  for (const MachineOperand &Result : Return.operands())
    if (Result.isReg() && Result.isUse())
      Jump.addReg(Result.getReg(),
                  RegState::Implicit | getUndefRegState(Result.isUndef()));
  Return.eraseFromParent();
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
  // The path goes right behind an exit, where at least one branch to it is
  // short.
  MachineBasicBlock &Failure = x86::createBlockAfter(*Exits.back().Leave);
  for (const CheckedExit &Exit : Exits)
    Builder(X86, *Exit.Check, Exit.Check->end(), Exit.Loc)
        .jumpIf(x86::CondNotEqual, Failure);

  Builder B(X86, Failure, Failure.end(),
            sharedLocation(Exits, MF.getFunction().getSubprogram()));
  if (Wanted.OnMismatch == Response::Trap) {
    B.trap();
    return;
  }
  if (Wanted.InKernel) {
    B.trapNaming({X86.RSP}, Expected);
    Failure.addLiveIn(Expected);
    return;
  }

  bool Recover = Wanted.OnMismatch == Response::Recover;
  if (!Recover)
    markRegistersRestored(X86, Failure, Failure.end());
  StringRef Register = MF.getSubtarget().getRegisterInfo()->getName(Expected);
  B.callPreserving((Recover ? symbols::ShadowStackRecoverPrefix
                            : symbols::ShadowStackAbortPrefix) +
                   Register.lower())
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

bool Emitter::run() {
  SmallVector<std::pair<MachineInstr *, Place>> Exits;
  for (MachineBasicBlock &MBB : MF) {
    Place Copy = P.of(MBB);
    if (Copy == Place::Register)
      keepRegisterAlive(MBB);
    if (Copy != Place::Stack)
      for (MachineInstr &MI : exitsOf(MBB))
        Exits.emplace_back(&MI, Copy);
  }

  Place Arrival =
      Links && Links->hasLinkEntry() ? Place::Register : Place::Stack;
  if (Place First = P.of(MF.front()); First != Place::Stack)
    emitTransfer({Arrival, First, &MF.front(), {}, {X86.RSP}}, X86.R10);
  for (const Transfer &T : P.Transfers)
    emitTransfer(T, P.CopyReg);

  for (auto [Exit, Copy] : Exits) {
    if (isConditionalTailCall(X86, *Exit)) {
      Exit = &expandConditionalTailCall(X86, *Exit);
      if (Copy == Place::Register)
        Exit->getParent()->addLiveIn(P.CopyReg);
    }
    emitExit(*Exit, Copy);
  }

  for (const auto &[Expected, Sharing] : Checked) {
    // A path that recovers has to find its way back, so it cannot be shared.
    if (Wanted.OnMismatch != Response::Recover)
      emitFailurePath(Sharing, Expected);
    else
      for (const CheckedExit &Exit : Sharing)
        emitFailurePath(Exit, Expected);
  }
  Shadow.finish();
  return !LeavesRace;
}

bool shadowstack::emitPlan(const x86::ISA &X86, MachineFunction &MF,
                           const Plan &P, const Settings &Wanted,
                           Layout &Shadow, const CallSites *Links) {
  return Emitter(X86, MF, P, Wanted, Shadow, Links).run();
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
    B.callPreserving(symbols::ShadowStackEnterThread);
    return;
  }

  MCRegister Scratch = X86.take(Free);
  B.loadVariable(symbols::ThreadOffset, Scratch);
  B.load({Scratch, 0, X86.FS}, Scratch);
  B.addRegister(X86.RSP, Scratch);
  B.compareToConstant(-BACKSTOP_WINDOW_SIZE, Scratch);
  MachineBasicBlock &Body = x86::splitBefore(Entry, Start);
  MachineBasicBlock &Slow = x86::createBlockAfter(MF.back());
  Builder(X86, Entry, Entry.end(), {}, MachineInstr::FrameSetup)
      .jumpIf(x86::CondBelow, Slow);

  Body.clearLiveIns();
  for (const auto &LiveIn : Entry.liveins()) {
    Body.addLiveIn(LiveIn);
    Slow.addLiveIn(LiveIn);
  }
  Builder SetUp(X86, Slow, Slow.end());
  SetUp.callPreserving(symbols::ShadowStackEnterThread);
  SetUp.jump(Body);
}

void shadowstack::emitEarlyEntry(const x86::ISA &X86, MachineFunction &MF) {
  MachineBasicBlock &Entry = MF.front();
  Builder(X86, Entry, firstInsertionPoint(X86, Entry), {},
          MachineInstr::FrameSetup)
      .callPreserving(symbols::ShadowStackEnterEarly);
}
