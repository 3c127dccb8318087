//===- Placement.cpp - Where in its block a check goes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Placement.h"
#include "RangeChecks/Anticipation.h"
#include "RangeChecks/Liveness.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include <map>

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

/// How many instructions a check may move up.
static constexpr size_t MaxLookBack = 64;

Placer::Placer(const x86::ISA &X86, const MachineFunction &MF,
               const Policy &Wanted)
    : X86(X86), Wanted(Wanted), Frame(X86, MF) {
  x86::RegSet Usable = X86.usableIn(MF);
  // The slow path wants the address in r10.
  if (Usable & X86.setOf(X86.R10))
    Candidates.push_back(X86.R10);
  for (Usable &= ~X86.setOf(X86.R10); Usable;)
    Candidates.push_back(X86.take(Usable));
  // Outside the frame, liveness keeps these for the caller.
  for (const CalleeSavedInfo &Saved : MF.getFrameInfo().getCalleeSavedInfo())
    if (X86.wholeOf(Saved.getReg()) && Candidates.size() < 32)
      Candidates.push_back(Saved.getReg());
}

/// The last slot is the end of the block. Debug instructions have none.
std::vector<Placer::Slot> Placer::findSlots(MachineBasicBlock &MBB) const {
  std::vector<Slot> Slots;
  bool FollowsRSP = Frame.isRSPAtStartOf(MBB);
  for (MachineInstr &MI : MBB) {
    if (!MI.isDebugInstr())
      Slots.push_back({MI, false, FollowsRSP});
    Frame.step(MI, FollowsRSP);
  }
  Slots.push_back({MBB.end(), false, FollowsRSP});

  const MachineRegisterInfo &MRI = MBB.getParent()->getRegInfo();
  Liveness Live(MBB);
  for (Slot &S : reverse(Slots)) {
    if (S.Before != MBB.end())
      Live.stepBackward(*S.Before);
    S.FlagsAreLive = Live.registers().contains(X86.EFLAGS);
    for (auto [Bit, Reg] : enumerate(Candidates))
      if (Live.registers().available(MRI, Reg))
        S.Free |= 1U << Bit;
  }
  return Slots;
}

/// Whether the address is far enough from the core once its base is outside
/// the region.
bool Placer::baseSuffices(const Check &C) const {
  const x86::Address &A = C.Where;
  if (Wanted.Effort < Level::CompareBase || !A.Base || A.Symbol ||
      (A.Segment && (A.Segment != X86.GS || !Wanted.Guarded.GSLimit)) ||
      (A.Index && !C.IndexPart))
    return false;
  x86::Interval Rest = C.IndexPart.value_or(x86::Interval()) + A.Offset;
  // A lone bound is compared as a signed number, so the sum cannot wrap.
  return Rest.Low >= -Reach && (Rest.High <= Reach || !Wanted.Guarded.Start);
}

/// Code with two stacks cannot push anything while a frame is incomplete.
static bool isOutsideBody(MachineBasicBlock::iterator Before) {
  if (Before.getInstrIterator().isEnd())
    return false;
  const MachineInstr &MI = *Before;
  return MI.getFlag(MachineInstr::FrameSetup) ||
         MI.getFlag(MachineInstr::FrameDestroy) || MI.isReturn();
}

Check Placer::fit(Check C, const Slot &At) const {
  C.Before = At.Before;
  C.ComparesBase = baseSuffices(C);
  C.SavesFlags = At.FlagsAreLive || (Wanted.Effort < Level::SaveLiveFlags &&
                                     !isOutsideBody(At.Before));
  C.DescribesPushes = At.FrameFollowsRSP;
  C.Scratch = MCRegister();
  for (uint32_t Free = At.Free; Free && !C.Scratch; Free &= Free - 1)
    // An undefined operand counts as free.
    if (MCRegister Reg = Candidates[countr_zero(Free)]; !C.Where.uses(Reg))
      C.Scratch = Reg;
  return C;
}

/// Estimates the cycles that \p C takes beyond its comparison and its branch.
unsigned Placer::costOf(const Check &C) const {
  return (C.SavesFlags ? 20 : 0) +
         (C.needsScratch(Wanted.Guarded) && !C.Scratch ? 2 : 0);
}

static bool endsLookBack(const x86::ISA &X86, const MachineInstr &MI) {
  // Unwind rules stay next to the instructions that they describe.
  return holdsChecksBack(X86, MI) || MI.isCFIInstruction() ||
         MI.isTerminator() || MI.getFlag(MachineInstr::FrameSetup);
}

/// Fits \p C to the last of \p Slots, or to a cheaper one. Returns its index.
size_t Placer::schedule(Check &C, ArrayRef<Slot> Slots) const {
  size_t Chosen = Slots.size() - 1;
  C = fit(C, Slots[Chosen]);
  if (Wanted.Effort < Level::Full || C.Vector.Count)
    return Chosen;
  Check Moved = C;
  for (size_t I : reverse(seq(Chosen))) {
    if (!costOf(C) || Slots.size() - I >= MaxLookBack)
      break;
    const MachineInstr &MI = *Slots[I].Before;
    std::optional<x86::Address> Before = addressBefore(X86, MI, Moved.Where);
    if (!Before || endsLookBack(X86, MI))
      break;
    // The offset would now be wrong for the index's range.
    if (Before->Offset != Moved.Where.Offset)
      Moved.IndexPart.reset();
    Moved.Where = *Before;
    Moved = fit(Moved, Slots[I]);
    if (costOf(Moved) < costOf(C)) {
      C = Moved;
      Chosen = I;
    }
  }
  return Chosen;
}

void Placer::place(MachineBasicBlock &MBB, Checks &All) const {
  std::vector<Slot> Slots = findSlots(MBB);
  DenseMap<const MachineInstr *, size_t> Numbers;
  for (auto [Number, S] : enumerate(drop_end(Slots)))
    Numbers[&*S.Before] = Number;

  std::multimap<size_t, Check> Placed;
  for (Check C : All) {
    size_t Latest =
        C.Before == MBB.end() ? Slots.size() - 1 : Numbers.at(&*C.Before);
    size_t Number = schedule(C, ArrayRef(Slots).take_front(Latest + 1));
    Placed.emplace(Number, C);
  }
  copy(make_second_range(Placed), All.begin());
}
