//===- Windows.cpp - Addresses that are known to be harmless --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Windows.h"
#include "Checks.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace backstop::verify;

/// Leaves room for the width of an access.
const Interval Windows::Gap = {-GapSize + 1024, GapSize - 1024};

/// Keeps the time linear. The oldest fact gives way.
static constexpr size_t MaxFacts = 128;
/// How many rounds of a loop values and windows get to settle in. Windows get
/// more, as they depend on values, and narrow by ever larger steps meanwhile.
static constexpr unsigned RoundsForValues = 6, RoundsForWindows = 24;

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

/// The window that is left once something in \p Step has been added.
static Interval after(Interval Window, Interval Step) {
  return {Window.Low - Step.Low, Window.High - Step.High};
}

std::optional<Interval> Windows::valueOf(Sum::Term T) const {
  std::optional<Interval> Value = valueOf(T.Reg);
  return Value ? std::optional(*Value * T.Weight) : std::nullopt;
}

std::optional<Interval> Windows::valueOf(const Sum &S) const {
  std::optional<Interval> A = valueOf(S.Terms[0]), B = valueOf(S.Terms[1]);
  if (!A || !B || S.Segment != SegmentBase::None)
    return std::nullopt;
  return *A + *B;
}

Windows::Intervals Windows::windowsOf(const Sum &S) const {
  Intervals Found;
  auto Consider = [&](const Sum &Part, Interval Rest) {
    for (const Fact &F : Facts)
      if (F.Of == Part)
        Found.push_back(after(F.Window, Rest));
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
    if (std::optional<Interval> Window = Around->WindowOfNumber(*Value))
      Found.push_back(*Window);

  sort(Found, [](Interval A, Interval B) { return A.Low < B.Low; });
  Intervals Merged;
  for (Interval W : Found) {
    if (W.empty())
      continue;
    if (!Merged.empty() && W.Low <= Merged.back().High)
      Merged.back().High = std::max(Merged.back().High, W.High);
    else
      Merged.push_back(W);
  }
  return Merged;
}

bool Windows::covers(const Sum &S, int64_t Offset) const {
  return any_of(windowsOf(S),
                [&](Interval W) { return W.contains({Offset, Offset}); });
}

void Windows::add(Fact New) {
  Interval &W = New.Window;
  W = {std::max(W.Low, -Interval::Limit), std::min(W.High, Interval::Limit)};
  if (W.empty() || New.Of.Terms[0].Reg == NoRegister)
    return;
  erase_if(Facts, [&](const Fact &Old) {
    if (!(Old.Of == New.Of) || !Old.Window.overlaps(W))
      return false;
    W = {std::min(W.Low, Old.Window.Low), std::max(W.High, Old.Window.High)};
    return true;
  });
  if (Facts.size() == MaxFacts)
    Facts.erase(Facts.begin());
  Facts.push_back(New);
}

void Windows::open(const Sum &S, int64_t Offset, Interval Window) {
  Window = Window + Interval{Offset, Offset};
  // A stack pointer has that much anyway.
  Register First = S.Terms[0].Reg;
  if (!(Around->StackPointers & setOf(First) && S == Sum(First) &&
        Gap.contains({Offset, Offset}) && (Gap + Gap).contains(Window)))
    add({S, Window, Offset});
  // This outlives a small index.
  if (S.Terms[1].Reg != NoRegister)
    for (unsigned N : {0, 1})
      if (std::optional<Interval> Rest = valueOf(S.Terms[1 - N]))
        add({{S.Terms[N], {}, S.Segment}, after(Window, -*Rest), Offset});
}

void Windows::remember(const Sum &S, int64_t Offset) {
  for (Interval W : windowsOf(S))
    add({S, W, Offset});
}

void Windows::assign(Register R, const Sum &S, int64_t Offset) {
  Interval Constant = {Offset, Offset};
  SmallVector<Fact> New;
  for (Interval W : windowsOf(S))
    New.push_back({R, after(W, Constant)});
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
                       after(F.Window, (*Step + Constant) * Weight), F.Focus});
  }
  std::optional<Interval> Value = valueOf(S);
  assignNumber(R, Value ? std::optional(*Value + Constant) : std::nullopt);
  for (const Fact &F : New)
    add(F);
}

void Windows::assignNumber(Register R, std::optional<Interval> Value) {
  erase_if(Facts, [&](const Fact &F) { return F.Of.weightOf(R); });
  Values[R] = Value && Value->isSmall() ? Value : std::nullopt;
}

void Windows::swap(Register A, Register B) {
  std::swap(Values[A], Values[B]);
  const auto Spare = Register(NumVariables);
  for (Fact &F : Facts)
    F.Of = F.Of.replacing(A, Spare).replacing(B, A).replacing(Spare, B);
}

bool Windows::meetValues(const Windows &Other, unsigned Round) {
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

/// The upper end of a window after a loop has come back with \p New for it.
static int64_t narrow(int64_t Old, int64_t New, int64_t Focus, unsigned Round) {
  if (New >= Old)
    return Old;
  // A pointer that is accessed at every step keeps this much.
  if (Round > RoundsForWindows / 2 && New > Focus + Windows::Gap.High)
    return Focus + Windows::Gap.High;
  return New + 1 - (int64_t(1) << 2 * std::min(Round, 9U));
}

bool Windows::meet(const Windows &Other, unsigned Round) {
  Windows Both(*Around);
  Both.Values = Values;
  bool Changed = Both.meetValues(Other, Round);
  bool GivesUp = Round >= RoundsForWindows;
  auto AddCommon = [&](const Fact &F, const Intervals &Others) {
    int64_t Focus = F.Focus;
    for (const Fact &Theirs : Other.Facts)
      if (Round && Theirs.Of == F.Of && Theirs.Window.overlaps(F.Window))
        Focus = Theirs.Focus;
    for (Interval W : Others)
      Both.add({F.Of,
                {-narrow(-F.Window.Low, -W.Low, -Focus, Round),
                 narrow(F.Window.High, W.High, Focus, Round)},
                Focus});
  };
  for (const Fact &F : Facts) {
    Intervals Theirs = Other.windowsOf(F.Of);
    bool Holds =
        any_of(Theirs, [&](Interval W) { return W.contains(F.Window); });
    Changed |= !Holds;
    if (Holds || !GivesUp)
      AddCommon(F, Theirs);
  }
  if (!Changed)
    return false;
  // These follow from what was known here, but may not from what is left.
  for (const Fact &F : Other.Facts)
    if (!GivesUp && none_of(Facts, [&](const Fact &Own) {
          return Own.Of == F.Of && Own.Window.overlaps(F.Window);
        }))
      AddCommon(F, windowsOf(F.Of));
  *this = std::move(Both);
  return true;
}
