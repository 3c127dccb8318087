//===- RangeState.cpp - What is known between range checks ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeState.h"
#include "Dataflow.h"

using namespace llvm;
using namespace backstop::verify;

void RangeState::forget(Register R) {
  Safe.assignNumber(R, std::nullopt);
  FromFixed[R].reset();
  Constants[R].reset();
  for (std::optional<Formula> &F : Equals)
    if (F && F->Terms.weightOf(R))
      F.reset();
  if (R < NumRegisters)
    Equals[R].reset();
}

void RangeState::assign(Register R, Formula Value) {
  Register Source = Value.Terms.Terms[0].Reg;
  std::optional<int64_t> Fixed;
  if (Source != NoRegister && Value.Terms == Sum(Source))
    if (std::optional<int64_t> Old = FromFixed[Source])
      Fixed = *Old + Value.Offset;
  FromFixed[R] = Fixed;
  bool IsCopy = Source != NoRegister && Value == Formula{Source};
  Constants[R] = IsCopy ? Constants[Source] : std::nullopt;
  Safe.assign(R, Value.Terms, Value.Offset);

  bool IsStep = Value.Terms == Sum(R);
  for (std::optional<Formula> &F : Equals) {
    if (F && IsStep)
      F->Offset -= Value.Offset * F->Terms.weightOf(R);
    else if (F && F->Terms.weightOf(R))
      F.reset();
  }
  if (R >= NumRegisters)
    return;
  std::optional<Formula> &Own = Equals[R];
  if (!Value.Terms.weightOf(R))
    Own = Value;
  else if (Own && IsStep)
    Own->Offset += Value.Offset;
  else if (Own == Formula{spilled(R)})
    Own = {Value.Terms.replacing(R, spilled(R)), Value.Offset};
  else
    Own.reset();
}

void RangeState::markSafe(unsigned Which, Interval Offsets,
                          SegmentBase Segment) {
  std::optional<Formula> F = Equals[Which];
  if (!F)
    return;
  if (Segment != SegmentBase::None)
    F->Terms.Segment = Segment;
  Safe.markSafe(F->Terms, F->Offset, Offsets);
}

void RangeState::swap(Register A, Register B) {
  Safe.swap(A, B);
  std::swap(FromFixed[A], FromFixed[B]);
  std::swap(Constants[A], Constants[B]);
  const auto Spare = Register(NumVariables);
  for (std::optional<Formula> &F : Equals)
    if (F)
      F->Terms =
          F->Terms.replacing(A, Spare).replacing(B, A).replacing(Spare, B);
  Equals[A].reset();
  if (B < NumRegisters)
    Equals[B].reset();
}

void RangeState::reload(Register R) {
  forget(R);
  swap(R, spilled(R));
  SpillSlots[R].reset();
}

bool RangeState::meet(const RangeState &Other, unsigned Round) {
  bool Changed = Safe.meet(Other.Safe, Round);
  auto KeepEqual = [&](auto &Ours, const auto &Theirs) {
    for (auto [Own, Their] : zip_equal(Ours, Theirs))
      Changed |= keepIfEqual(Own, Their);
  };
  KeepEqual(Equals, Other.Equals);
  KeepEqual(FromFixed, Other.FromFixed);
  KeepEqual(Constants, Other.Constants);
  KeepEqual(SpillSlots, Other.SpillSlots);
  Changed |= keepIfEqual(Pending, Other.Pending);
  return keepIfEqual(IsStackChecked, Other.IsStackChecked) || Changed;
}
