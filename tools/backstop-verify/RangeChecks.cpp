//===- RangeChecks.cpp - Check that accesses are guarded ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shows that no access can reach a guarded region: the code, or the return
// stacks. No sequence is matched as a whole. A branch on a comparison with the
// region's bounds establishes a safe interval, as does a call of the slow path.
//
// Nothing that was in memory is believed, but for a register that a check has
// just spilled below the stack pointer.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Dataflow.h"
#include "Numbers.h"
#include "RangeState.h"
#include "abi/Kernel.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

namespace {

class Analysis {
public:
  Analysis(const Graph &G, Mechanism Of, Range Core, Findings &Out)
      : G(G), P(G.program()), File(P.file()), Of(Of), Core(Core), Out(Out) {}

  void run();
  void step(RangeState &S, size_t N) const;
  void follow(RangeState &S, size_t N, Edge E) const;
  void check(const RangeState &S, size_t N);

private:
  struct Use {
    Address Where;
    bool Stores, IsGuarded, IsCertain;
  };

  bool guardsCode() const { return Of == Mechanism::XOM; }
  bool guardsReads() const {
    return guardsCode() || G.function().applied(Of).value_or(Claim()).has(
                               splitstack::flag::Isolated);
  }
  Register stackOf(const RangeState &S) const {
    return G.isSplit() && !S.IsToggled ? R14 : RSP;
  }
  std::optional<Interval> safeOffsetsInImage(Interval Addresses) const;
  bool readsTypeId(size_t N) const;
  bool readsSignature(size_t N) const;
  SmallVector<Use, 2> usesOf(size_t N) const;
  bool isFixed(const RangeState &S, const Address &A) const;
  bool provesSafety(const RangeState &S, const Use &U, size_t N) const;
  void access(RangeState &S, size_t N) const;
  std::optional<Constant> constantIn(const RangeState &S,
                                     const Instruction &I) const;
  PendingCheck kernelTestOf(Constant Other) const;
  PendingCheck testOf(const RangeState &S, const Instruction &I) const;
  void call(RangeState &S, size_t N) const;
  bool spill(RangeState &S, const Instruction &I) const;
  void moveStack(RangeState &S, int64_t Distance) const;
  void compute(RangeState &S, const Instruction &I) const;

  const Graph &G;
  const Program &P;
  const Binary &File;
  Mechanism Of;
  Range Core;
  Findings &Out;
};

} // namespace

/// The safe interval of a pointer to one of the link's \p Addresses.
std::optional<Interval> Analysis::safeOffsetsInImage(Interval Addresses) const {
  if (File.IsKernel)
    return Interval{-Interval::Limit,
                    int64_t(Core.Begin) - Addresses.High - 1024};
  if (guardsCode())
    return Interval{int64_t(Core.End) - Addresses.Low, Interval::Limit};
  // The return stacks leave an executable's heap room to grow.
  int64_t Room = File.IsLibrary ? SafeIntervals::Gap.High : int64_t(1) << 37;
  Range Image = File.image();
  return Interval{int64_t(Image.Begin) + SafeIntervals::Gap.Low - Addresses.Low,
                  int64_t(Image.End) + Room - Addresses.High};
}

/// Whether \p N is kcfi's comparison, which keeps nothing of what it reads: the
/// sum is zero, or the program traps.
bool Analysis::readsTypeId(size_t N) const {
  const Instruction &I = G[N];
  const Instruction &Branch = G.skipMarks(N + 1);
  return N && I.Op == Operation::Add && !I.Stores && I.AccessSize == 4 &&
         I.Memory.isNear(I.Memory.Base) && I.Memory.Offset <= -4 &&
         G[N - 1].Op == Operation::Move &&
         G[N - 1].From.Kind == Operand::Immediate &&
         G[N - 1].To.Reg == I.To.Reg && Branch.Op == Operation::Branch &&
         Branch.When == Condition::Equal &&
         G.skipMarks(N + 2).Op == Operation::Trap;
}

/// Whether \p N is one of the reads at a callee that docs/reference/xom.md
/// exempts.
bool Analysis::readsSignature(size_t N) const {
  constexpr int32_t CallSite = 0x24148b4c, Sanitizer = int32_t(0xc105cafe);
  constexpr uint64_t TrackedCallSite = 0xf324148b4cfa1e0f;
  const Instruction &I = G[N];
  if (I.Op == Operation::Compare && I.From.Kind == Operand::Immediate)
    return I.Immediate == CallSite || I.Immediate == Sanitizer;
  if (I.is(Operation::Compare))
    return N && uint64_t(G[N - 1].Immediate) == TrackedCallSite;
  // The type's hash, for -fsanitize=function.
  if (I.AccessSize != 4 || !I.Memory.is(I.Memory.Base, -4))
    return false;
  constexpr size_t Nearby = 8;
  return any_of(G.code().take_front(N).take_back(Nearby),
                [](const Instruction &J) { return J.Immediate == Sanitizer; });
}

SmallVector<Analysis::Use, 2> Analysis::usesOf(size_t N) const {
  const Instruction &I = G[N];
  SmallVector<Use, 2> Uses;
  if (I.Kind != Access::None && I.Kind != Access::Lanes &&
      !Out.ShadowAccesses.contains(N) && !readsTypeId(N) &&
      !(guardsCode() && readsSignature(N)))
    Uses.push_back({I.Memory, I.Stores, I.Loads || !guardsCode(),
                    I.Kind == Access::Certain});
  // A string instruction moves in steps that cannot skip a gap.
  for (Register R : {RSI, RDI, RBX})
    if ((I.LoadsThrough | I.StoresThrough) & setOf(R))
      Uses.push_back({Address{R}, bool(I.StoresThrough & setOf(R)),
                      I.LoadsThrough & setOf(R) || !guardsCode(),
                      /*IsCertain=*/true});
  // A read that the region allows proves nothing about its address either.
  if (!guardsReads())
    erase_if(Uses, [](const Use &U) { return !U.Stores; });
  return Uses;
}

/// No input can steer such an access.
bool Analysis::isFixed(const RangeState &S, const Address &A) const {
  return A.Index == NoRegister &&
         (A.Segment != SegmentBase::GS || File.IsKernel) &&
         (A.Base == NoRegister || S.FromFixed[A.Base]);
}

/// An access that is not in the region, and does not fault, is beyond the gaps.
bool Analysis::provesSafety(const RangeState &S, const Use &U, size_t N) const {
  const Address &A = U.Where;
  // A kernel can go on after a fault, and can write to some guarded tables.
  if (!U.IsCertain || A.IsInImage || File.Detours.count(G[N].At))
    return false;
  if (!U.IsGuarded)
    return !File.IsKernel;
  return !isFixed(S, A) || S.Safe.covers(A, A.Offset);
}

void Analysis::access(RangeState &S, size_t N) const {
  for (const Use &U : usesOf(N)) {
    const Address &A = U.Where;
    if (provesSafety(S, U, N))
      S.Safe.markSafe(A, A.Offset, SafeIntervals::Gap);
    if (!U.Stores || A.Segment != SegmentBase::None)
      continue;
    bool IsOnStack = A.isNear(stackOf(S)) && G[N].AccessSize;
    for (std::optional<int64_t> &Slot : S.SpillSlots)
      if (Slot && (!IsOnStack || (*Slot < A.Offset + G[N].AccessSize &&
                                  A.Offset < *Slot + 8)))
        Slot.reset();
  }
}

/// The source operand of \p I, if that could be a region's start, bound or
/// size.
std::optional<Constant> Analysis::constantIn(const RangeState &S,
                                             const Instruction &I) const {
  if (I.From.Reg != NoRegister)
    return S.Constants[I.From.Reg];
  if (std::optional<uint64_t> Fixed = P.fixedAddressIn(I))
    return Constant{*Fixed, /*IsWordThere=*/false};
  if (!I.Memory.IsInImage)
    return std::nullopt;
  return Constant{uint64_t(I.Memory.Offset), I.Op != Operation::LoadAddress};
}

/// What a kernel learns from a comparison with \p Other.
PendingCheck Analysis::kernelTestOf(Constant Other) const {
  if (!Other.IsWordThere && File.hasLandmark(kernel::CodeStart, Other.Address))
    return {NoRegister, 0, Condition::Below, SafeIntervals::Gap};
  if (Other.IsWordThere && File.hasLandmark(kernel::PerCPULimit, Other.Address))
    return {NoRegister, 0, Condition::Less, SafeIntervals::Gap,
            SegmentBase::GS};
  return {};
}

PendingCheck Analysis::testOf(const RangeState &S, const Instruction &I) const {
  if (I.To.Reg == NoRegister || I.Width != 8 ||
      (I.Op != Operation::Compare && I.Op != Operation::Subtract))
    return {};
  SplitVariables Split = P.splitVariables().value_or(SplitVariables());
  std::optional<Constant> Other = constantIn(S, I);
  if (!Other)
    return {};
  if (File.IsKernel)
    return I.Op == Operation::Compare ? kernelTestOf(*Other) : PendingCheck();
  auto Reads = [&](uint64_t Variable) {
    return Variable && *Other == Constant{Variable, /*IsWordThere=*/true};
  };
  std::optional<uint64_t> Fixed;
  if (guardsCode() && !Other->IsWordThere)
    Fixed = Other->Address;
  if (Fixed && *Fixed > uint64_t(Interval::Limit))
    return {};
  PendingCheck T;
  if (I.Op == Operation::Subtract) {
    if (Fixed ? *Fixed + GapSize <= Core.Begin && *Fixed >= File.image().Begin
              : !guardsCode() && Reads(Split.Start))
      T = {I.To.Reg, Fixed.value_or(0), Condition::None, {}};
    return T;
  }

  if (S.Pending.Shifted == I.To.Reg) {
    std::optional<uint64_t> Size;
    if (Other->IsWordThere && File.isReadOnly(Other->Address))
      Size = File.wordAt(Other->Address);
    if (guardsCode() ? Size >= Core.End + GapSize - S.Pending.Start
                     : Reads(Split.Size))
      return {I.To.Reg, 0, Condition::AboveOrEqual, SafeIntervals::Gap};
  }
  // An isolated module's bound is no lower than that of its code.
  std::optional<Claim> Stacks = G.function().applied(Mechanism::SplitStack);
  if (Fixed >= Core.End + GapSize ||
      (Stacks && claimsIsolation(*Stacks) && Reads(Split.Bound)))
    T = {NoRegister,
         0,
         Condition::GreaterOrEqual,
         {SafeIntervals::Gap.Low, Interval::Limit}};
  return T;
}

void Analysis::call(RangeState &S, size_t N) const {
  Routine Called = G.routine(N);
  S.Pending = {};
  if (!Called.isInert()) {
    for (unsigned R = 0; R != NumVariables; ++R)
      S.forget(Register(R));
    S.SpillSlots = {};
    return;
  }
  // The slow path lets the outer part of each gap pass.
  Interval Remaining = {SafeIntervals::Gap.Low + BACKSTOP_REACH,
                        SafeIntervals::Gap.High - BACKSTOP_REACH};
  if (Called.Kind == RoutineKind::CheckOffsetFromGS)
    S.markSafe(R10, Remaining, SegmentBase::GS);
  if (Called.Kind == (guardsCode() ? RoutineKind::CheckCode
                                   : RoutineKind::CheckReturnStacks)) {
    S.markSafe(R10, Remaining);
    S.Safe.markSafe(R10, 0, Remaining);
    if (const std::optional<Formula> &F = S.Equals[R10])
      S.IsStackChecked |= F->Terms == Sum(stackOf(S));
  }
  std::optional<Formula> Argument = S.Equals[R10];
  for (Register R : {R10, R11})
    if (Called.changes() & setOf(R))
      S.forget(R);
  if (Called.Kind == RoutineKind::AddGSBase && Argument) {
    Argument->Terms.Segment = SegmentBase::GS;
    S.Equals[R10] = Argument;
  }
}

void Analysis::moveStack(RangeState &S, int64_t Distance) const {
  S.assign(stackOf(S), {stackOf(S), Distance});
  for (std::optional<int64_t> &Slot : S.SpillSlots)
    if (Slot)
      *Slot -= Distance;
}

/// Deals with pushes and pops, and with the moves that stand for them.
bool Analysis::spill(RangeState &S, const Instruction &I) const {
  bool IsMove = I.is(Operation::Move) && I.Memory.isNear(stackOf(S));
  if (I.Op == Operation::Push || (IsMove && I.Stores)) {
    int64_t Slot = IsMove ? I.Memory.Offset : -8;
    for (std::optional<int64_t> &Other : S.SpillSlots)
      if (Other == Slot)
        Other.reset();
    if (Register R = I.From.Reg; CallerSaved & setOf(R) && Slot < 0) {
      S.assign(spilled(R), {R});
      S.Equals[R] = {spilled(R)};
      S.SpillSlots[R] = Slot;
    }
  } else if (I.Op == Operation::Pop || IsMove) {
    if (I.To.Reg == stackOf(S))
      return false;
    if (Register R = I.To.Reg; R != NoRegister) {
      if (S.SpillSlots[R] == (IsMove ? I.Memory.Offset : 0))
        S.reload(R);
      else
        S.forget(R);
    }
  } else {
    return false;
  }
  if (!IsMove)
    moveStack(S, I.Op == Operation::Push ? -8 : 8);
  return true;
}

static std::optional<Formula> formulaOf(const RangeState &S,
                                        const Instruction &I) {
  if (I.Width != 8 || I.To.Reg == NoRegister)
    return std::nullopt;
  if (I.Op == Operation::LoadAddress && !I.Memory.IsInImage) {
    Address A = I.Memory;
    A.Segment = SegmentBase::None;
    return Formula{A, A.Offset};
  }
  if (I.Op == Operation::Move && I.From.Reg != NoRegister)
    return Formula{I.From.Reg};
  if (I.Op == Operation::Add && I.From.Reg != NoRegister)
    return Formula{Address{I.To.Reg, I.From.Reg}};
  std::optional<Interval> Step;
  if (I.From.Kind == Operand::Immediate)
    Step = {I.Immediate, I.Immediate};
  else if (I.From.Reg != NoRegister)
    Step = S.Safe.valueOf(I.From.Reg);
  if ((I.Op == Operation::Add || I.Op == Operation::Subtract) && Step &&
      Step->Low == Step->High)
    return Formula{I.To.Reg, I.Op == Operation::Add ? Step->Low : -Step->Low};
  return std::nullopt;
}

void Analysis::compute(RangeState &S, const Instruction &I) const {
  Register To = I.Writes & setOf(I.To.Reg) ? I.To.Reg : NoRegister;
  std::optional<Formula> Value = formulaOf(S, I);
  if (Value && To == stackOf(S) && Value->Terms == Sum(To))
    return moveStack(S, Value->Offset);
  if (I.Writes & setOf(stackOf(S))) {
    S.SpillSlots = {};
    // Assembly that calls makes room for that, and puts rsp back.
    std::optional<Claim> Said = G.function().applied(Mechanism::SplitStack);
    bool MayBeAssembly =
        S.IsToggled && Said && Said->has(splitstack::flag::Anchored);
    if (I.Op != Operation::And && !MayBeAssembly)
      S.IsStackChecked = Value && S.Safe.covers(Value->Terms, Value->Offset);
  }
  if (Value && To != NoRegister)
    return S.assign(To, *Value);

  std::optional<Interval> Number;
  std::optional<Formula> Old;
  if (To != NoRegister) {
    Number = boundResult(I, S.Safe);
    Old = S.Equals[To];
  }
  for (unsigned N = 0; N != NumRegisters; ++N) {
    auto R = Register(N);
    if (I.Writes & setOf(R))
      S.forget(R);
    if (I.Narrows & setOf(R))
      S.Safe.assignNumber(R, Unsigned32);
  }
  if (To == NoRegister || I.Width < 4)
    return;
  if (Number)
    S.Safe.assignNumber(To, Number);

  if (I.is(Operation::Move) || I.is(Operation::LoadAddress))
    S.Constants[To] = constantIn(S, I);

  const Address &A = I.Memory;
  bool IsFromTable =
      I.is(Operation::Move) && A.IsInImage && File.isInOffsetTable(A.Offset);
  if (I.Op == Operation::Move && I.From.Kind == Operand::Immediate) {
    S.FromFixed[To] = 0;
    // Record a safe interval, which stays known after the number is not.
    if (Number && Number->isSmall() && File.image().contains(Number->Low))
      S.Safe.assign(To, To, 0);
  } else if (I.is(Operation::LoadAddress) && A.IsInImage) {
    S.FromFixed[To] = 0;
    if (std::optional<Interval> Offsets =
            safeOffsetsInImage({A.Offset, A.Offset}))
      S.Safe.markSafe(To, 0, *Offsets);
  } else if (I.is(Operation::Move) && A.IsInImage && !IsFromTable &&
             uint64_t(A.Offset) == P.threadOffset()) {
    S.FromFixed[To] = 0;
  } else if (IsFromTable) {
    S.FromFixed[To] = 0;
    // Another module's variable may take the place of this one's.
    if (std::optional<uint64_t> Target = File.ownTargetOf(A.Offset);
        Target && !Core.contains(*Target))
      S.Safe.markSafe(To, 0, SafeIntervals::Gap);
  } else if (I.is(Operation::Add) && A.Segment == SegmentBase::FS && Old &&
             !A.hasRegisters() && !A.Offset) {
    // The ABI keeps the base of %fs in its own first word.
    Old->Terms.Segment = SegmentBase::FS;
    S.Equals[To] = Old;
  }
}

void Analysis::step(RangeState &S, size_t N) const {
  const Instruction &I = G[N];
  // A string instruction leaves its pointer where it was, or next to the last
  // byte that it has read.
  constexpr Interval NextWord = {0, 8};
  bool StaysSafe = guardsCode() && I.LoadsThrough & setOf(RSI) &&
                   S.Safe.covers(RSI, NextWord.Low) &&
                   S.Safe.covers(RSI, NextWord.High);
  access(S, N);
  if (I.Op == Operation::Call)
    return call(S, N);
  if (I.isToggle() && G.isSplit()) {
    S.swap(RSP, R14);
    S.IsToggled = !S.IsToggled;
    return;
  }
  if (I.WritesFlags) {
    S.Pending = testOf(S, I);
    bool Continues =
        I.Op == Operation::Compare && S.Pending.Shifted == I.To.Reg;
    if (!(S.Pending == PendingCheck()) && !Continues) {
      S.Equals[Compared] = {I.To.Reg};
      S.Equals[ComparedSource] = S.Equals[I.To.Reg];
    }
  }
  if (S.Pending.Passes != Condition::None ||
      (!I.WritesFlags && I.Writes & setOf(S.Pending.Shifted)))
    S.Pending.Shifted = NoRegister;
  if (!spill(S, I) && I.Writes)
    compute(S, I);
  if (StaysSafe)
    S.Safe.markSafe(RSI, 0, NextWord);
}

/// The address that the slow path at \p First asks about, if it is a sum.
static std::optional<Address> findSuspect(const Graph &G, size_t First) {
  constexpr size_t Nearby = 4;
  for (const Instruction &I : G.code().drop_front(First).take_front(Nearby))
    if (I.is(Operation::LoadAddress) && I.To.Reg == R10 &&
        I.Memory.Index != NoRegister)
      return I.Memory;
  return std::nullopt;
}

void Analysis::follow(RangeState &S, size_t N, Edge E) const {
  if (S.Pending.Passes != Condition::None &&
      isTakenIf(G[N], E, S.Pending.Passes)) {
    for (unsigned Which : {Compared, ComparedSource}) {
      S.markSafe(Which, S.Pending.Offsets, S.Pending.Segment);
      if (const std::optional<Formula> &F = S.Equals[Which])
        S.IsStackChecked |= F->Terms == Sum(stackOf(S));
    }
    // The base alone may have been compared. Where this path meets one with
    // another index, the sum is all that they have in common.
    if (std::optional<size_t> Slow =
            E.Kind == Edge::Next ? G.indexOf(G[N].Immediate) : N + 1)
      if (std::optional<Address> Suspect = findSuspect(G, *Slow))
        S.Safe.remember(*Suspect, Suspect->Offset);
  }
}

/// Assembly may get an address in a register, and a check its parts.
static bool isCovered(const RangeState &S, const Address &A) {
  if (S.Safe.covers(A, A.Offset))
    return true;
  if (A.Base == NoRegister || !A.isNear(A.Base))
    return false;
  const std::optional<Formula> &F = S.Equals[A.Base];
  return F && S.Safe.covers(F->Terms, F->Offset + A.Offset);
}

void Analysis::check(const RangeState &S, size_t N) {
  const Instruction &I = G[N];
  auto Fail = [&](StringRef What) { Out.Faults.push_back({Of, I.At, What}); };
  for (const Use &U : usesOf(N)) {
    const Address &A = U.Where;
    if (U.IsGuarded &&
        (I.Kind == Access::Irregular || (!isFixed(S, A) && !isCovered(S, A))))
      Fail(U.Stores && !guardsCode() ? "this write has no range check"
                                     : "this read has no range check");
  }
  if (!guardsCode() && !S.IsStackChecked && (G.isRealCall(N) || G.isExit(N)))
    Fail("the stack pointer was loaded, and has no range check");
}

void Analysis::run() {
  auto SafeOffsetsOfNumber = [&](Interval Value) {
    return File.IsPositionIndependent ? std::nullopt
                                      : safeOffsetsInImage(Value);
  };
  Surroundings Around = {
      RegisterSet(setOf(RSP) | (G.isSplit() ? setOf(R14) : 0)),
      SafeOffsetsOfNumber};
  solve(G, *this, RangeState(Around));
}

void backstop::verify::checkRanges(const Graph &G, Mechanism Of, Range Core,
                                   Findings &Out) {
  Analysis(G, Of, Core, Out).run();
}
