//===- SafeIntervals.cpp - Addresses outside a guarded region -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SafeIntervals.h"
#include "Checks.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace backstop::verify;

/// Leaves room for the width of an access.
const Interval SafeIntervals::Gap = {-GapSize + 1024, GapSize - 1024};

/// Keeps the time linear. The oldest fact gives way.
static constexpr size_t MaxFacts = 128;
/// How many rounds of a loop values and safe intervals get to settle in.
/// Intervals get more, as they depend on values, and narrow by ever larger
/// steps meanwhile.
static constexpr unsigned RoundsForValues = 6, RoundsForIntervals = 24;

Sum::Sum(Term A, Term B, SegmentBase Segment) : Segment(Segment) {
  if (A.Reg == B.Reg)
    A.Weight += std::exchange(B, Term()).Weight;
  if (A.Reg > B.Reg)
    std::swap(A, B);
  Terms = {A.Reg == NoRegister ? Term() : A, B.Reg == NoRegister ? Term() : B};
}

bool Sum::operator==(const Sum &Other) const {
  return Segment == Other.Segment &&
         llvm::equal(Terms, Other.Terms, [](Term A, Term B) {
           return A.Reg == B.Reg && A.Weight == B.Weight;
         });
}

int64_t Sum::weightOf(Register R) const {
  return Terms[0].Reg == R   ? Terms[0].Weight
         : Terms[1].Reg == R ? Terms[1].Weight
                             : 0;
}

Sum Sum::replacing(Register Old, Register New) const {
  auto Replace = [&](Term T) { return T.Reg == Old ? Term{New, T.Weight} : T; };
  return {Replace(Terms[0]), Replace(Terms[1]), Segment};
}

/// The safe interval that is left once something in \p Step has been added.
static Interval after(Interval Offsets, Interval Step) {
  return {Offsets.Low - Step.Low, Offsets.High - Step.High};
}

std::optional<Interval> SafeIntervals::valueOf(Sum::Term T) const {
  std::optional<Interval> Value = valueOf(T.Reg);
  return Value ? std::optional(*Value * T.Weight) : std::nullopt;
}

std::optional<Interval> SafeIntervals::valueOf(const Sum &S) const {
  std::optional<Interval> A = valueOf(S.Terms[0]), B = valueOf(S.Terms[1]);
  if (!A || !B || S.Segment != SegmentBase::None)
    return std::nullopt;
  return *A + *B;
}

SafeIntervals::Intervals SafeIntervals::safeOffsetsOf(const Sum &S) const {
  Intervals Found;
  auto Consider = [&](const Sum &Part, Interval Rest) {
    for (const Fact &F : Facts)
      if (F.Of == Part)
        Found.push_back(after(F.Offsets, Rest));
    Register R = Part.Terms[0].Reg;
    if (Around->StackPointers & setOf(R) && Part == Sum(R))
      Found.push_back(after(Gap, Rest));
  };
  Consider(S, {});
  if (S.Terms[1].Reg != NoRegister)
    for (unsigned N : {0, 1})
      if (std::optional<Interval> Rest = valueOf(S.Terms[1 - N]))
        Consider({S.Terms[N], {}, S.Segment}, *Rest);
  if (std::optional<Interval> Value = valueOf(S))
    if (std::optional<Interval> Offsets = Around->SafeOffsetsOfNumber(*Value))
      Found.push_back(*Offsets);

  sort(Found, [](Interval A, Interval B) { return A.Low < B.Low; });
  Intervals Merged;
  for (Interval Each : Found) {
    if (Each.empty())
      continue;
    if (!Merged.empty() && Each.Low <= Merged.back().High)
      Merged.back().High = std::max(Merged.back().High, Each.High);
    else
      Merged.push_back(Each);
  }
  return Merged;
}

bool SafeIntervals::covers(const Sum &S, int64_t Offset) const {
  return any_of(safeOffsetsOf(S),
                [&](Interval Each) { return Each.contains({Offset, Offset}); });
}

void SafeIntervals::add(Fact New) {
  Interval &Merged = New.Offsets;
  Merged = {std::max(Merged.Low, -Interval::Limit),
            std::min(Merged.High, Interval::Limit)};
  if (Merged.empty() || New.Of.Terms[0].Reg == NoRegister)
    return;
  erase_if(Facts, [&](const Fact &Old) {
    if (!(Old.Of == New.Of) || !Old.Offsets.overlaps(Merged))
      return false;
    Merged = {std::min(Merged.Low, Old.Offsets.Low),
              std::max(Merged.High, Old.Offsets.High)};
    return true;
  });
  if (Facts.size() == MaxFacts)
    Facts.erase(Facts.begin());
  Facts.push_back(New);
}

void SafeIntervals::markSafe(const Sum &S, int64_t Offset, Interval Offsets) {
  Offsets = Offsets + Interval{Offset, Offset};
  // A stack pointer has that much anyway.
  Register First = S.Terms[0].Reg;
  if (!(Around->StackPointers & setOf(First) && S == Sum(First) &&
        Gap.contains({Offset, Offset}) && (Gap + Gap).contains(Offsets)))
    add({S, Offsets, Offset});
  // A fact about one term alone stays true when the other term changes.
  if (S.Terms[1].Reg != NoRegister)
    for (unsigned N : {0, 1})
      if (std::optional<Interval> Rest = valueOf(S.Terms[1 - N]))
        add({{S.Terms[N], {}, S.Segment}, after(Offsets, -*Rest), Offset});
}

void SafeIntervals::remember(const Sum &S, int64_t Offset) {
  for (Interval Each : safeOffsetsOf(S))
    add({S, Each, Offset});
}

void SafeIntervals::assign(Register R, const Sum &S, int64_t Offset) {
  Interval Constant = {Offset, Offset};
  SmallVector<Fact> New;
  for (Interval Each : safeOffsetsOf(S))
    New.push_back({R, after(Each, Constant)});
  // R can take the place of a term from which it differs by a known amount.
  for (unsigned N : {0, 1}) {
    Register Source = S.Terms[N].Reg;
    std::optional<Interval> Step = valueOf(S.Terms[1 - N]);
    if (S.Terms[N].Weight != 1 || !Step || S.Segment != SegmentBase::None)
      continue;
    for (const Fact &F : Facts)
      if (int64_t Weight = F.Of.weightOf(Source);
          Weight && (R == Source || !F.Of.weightOf(R)))
        New.push_back({F.Of.replacing(Source, R),
                       after(F.Offsets, (*Step + Constant) * Weight), F.Focus});
  }
  std::optional<Interval> Value = valueOf(S);
  assignNumber(R, Value ? std::optional(*Value + Constant) : std::nullopt);
  for (const Fact &F : New)
    add(F);
}

void SafeIntervals::assignNumber(Register R, std::optional<Interval> Value) {
  erase_if(Facts, [&](const Fact &F) { return F.Of.weightOf(R); });
  Values[R] = Value && Value->isSmall() ? Value : std::nullopt;
}

void SafeIntervals::swap(Register A, Register B) {
  std::swap(Values[A], Values[B]);
  const auto Spare = Register(NumVariables);
  for (Fact &F : Facts)
    F.Of = F.Of.replacing(A, Spare).replacing(B, A).replacing(Spare, B);
}

bool SafeIntervals::meetValues(const SafeIntervals &Other, unsigned Round) {
  bool Changed = false;
  for (auto [Ours, Theirs] : zip_equal(Values, Other.Values)) {
    if (!Ours || (Theirs && Ours->contains(*Theirs)))
      continue;
    Changed = true;
    std::optional<Interval> Both;
    if (Theirs)
      Both = {std::min(Ours->Low, Theirs->Low),
              std::max(Ours->High, Theirs->High)};
    if (Both && Round >= RoundsForValues)
      Both =
          Unsigned32.contains(*Both) ? std::optional(Unsigned32) : std::nullopt;
    Ours = Both;
  }
  return Changed;
}

/// The upper end of a safe interval after a loop has come back with \p New for
/// it.
static int64_t narrow(int64_t Old, int64_t New, int64_t Focus, unsigned Round) {
  if (New >= Old)
    return Old;
  // A pointer that is accessed at every step keeps this much.
  if (Round > RoundsForIntervals / 2 && New > Focus + SafeIntervals::Gap.High)
    return Focus + SafeIntervals::Gap.High;
  return New + 1 - (int64_t(1) << 2 * std::min(Round, 9U));
}

bool SafeIntervals::meet(const SafeIntervals &Other, unsigned Round) {
  SafeIntervals Both(*Around);
  Both.Values = Values;
  bool Changed = Both.meetValues(Other, Round);
  bool GivesUp = Round >= RoundsForIntervals;
  auto AddCommon = [&](const Fact &F, const Intervals &Others) {
    int64_t Focus = F.Focus;
    for (const Fact &Theirs : Other.Facts)
      if (Round && Theirs.Of == F.Of && Theirs.Offsets.overlaps(F.Offsets))
        Focus = Theirs.Focus;
    for (Interval Each : Others)
      Both.add({F.Of,
                {-narrow(-F.Offsets.Low, -Each.Low, -Focus, Round),
                 narrow(F.Offsets.High, Each.High, Focus, Round)},
                Focus});
  };
  for (const Fact &F : Facts) {
    Intervals Theirs = Other.safeOffsetsOf(F.Of);
    bool Holds =
        any_of(Theirs, [&](Interval Each) { return Each.contains(F.Offsets); });
    Changed |= !Holds;
    if (Holds || !GivesUp)
      AddCommon(F, Theirs);
  }
  if (!Changed)
    return false;
  // These follow from what was known here, but may not from what is left.
  for (const Fact &F : Other.Facts)
    if (!GivesUp && none_of(Facts, [&](const Fact &Own) {
          return Own.Of == F.Of && Own.Offsets.overlaps(F.Offsets);
        }))
      AddCommon(F, safeOffsetsOf(F.Of));
  *this = std::move(Both);
  return true;
}
