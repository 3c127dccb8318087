//===- ShadowStack.cpp - Check that every exit is guarded -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the trusted return address from the stack, through registers and the
// shadow, back to each exit. The copy on the stack is trusted until something
// may have overwritten it, and again once it has been compared or replaced. So
// elided functions are no special case.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Dataflow.h"
#include "abi/Kernel.h"
#include "abi/Mirror.h"
#include "abi/TraditionalStack.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

namespace {

enum class Holds : uint8_t {
  Unknown,
  ReturnAddress,
  /// The address of the return address, and half of that.
  Position,
  HalfPosition,
  /// The traditional layout's top entry, without and with its key.
  EncodedTop,
  Top,
};

/// The fields of the traditional layout's top entry, and of the one above it.
enum : int64_t {
  TopValue = BACKSTOP_ENTRY_VALUE,
  TopPosition = BACKSTOP_ENTRY_POSITION,
  NewValue = BACKSTOP_ENTRY_SIZE + TopValue,
  NewPosition = BACKSTOP_ENTRY_SIZE + TopPosition
};

/// Each of these facts holds on all paths.
enum Fact : uint8_t {
  /// The word that the call pushed is as it was.
  Intact = 1 << 0,
  /// The word at rsp is the trusted address.
  Verified = 1 << 1,
  Saved = 1 << 2,
  /// The shadow holds nothing of this call.
  Cleared = 1 << 3,
  /// No store may have left the frame.
  Harmless = 1 << 4,
  // The steps of the traditional layout's inline code.
  Reserved = 1 << 5,
  Positioned = 1 << 6,
  TopIsOurs = 1 << 7,
};

/// What the flags tell.
enum class Compared : uint8_t { Nothing, Addresses, Positions };

struct State {
  std::array<Holds, NumRegisters> Registers = {};
  uint8_t Facts = Intact | Cleared | Harmless;
  Compared Flags = Compared::Nothing;
  RegisterSet Touched = 0;

  Holds operator[](Register R) const {
    return R == NoRegister ? Holds::Unknown : Registers[R];
  }
  bool has(unsigned All) const { return (Facts & All) == All; }
  void set(unsigned Some, bool Value = true) {
    Facts = Value ? Facts | Some : Facts & ~Some;
  }
  void forget(RegisterSet Some) {
    for (auto [R, Held] : enumerate(Registers))
      if (Some & setOf(Register(R)))
        Held = Holds::Unknown;
  }
  void noteStrayStore() {
    set(Intact | Verified | Harmless, false);
    Flags = Compared::Nothing;
  }
  bool meet(const State &Other, unsigned) {
    bool Changed = (Facts & ~Other.Facts) || (Other.Touched & ~Touched);
    Facts &= Other.Facts;
    Touched |= Other.Touched;
    for (auto [Ours, Theirs] : zip_equal(Registers, Other.Registers))
      Changed |= keepIfEqual(Ours, Theirs);
    return keepIfEqual(Flags, Other.Flags) || Changed;
  }
};

} // namespace

class ShadowStackChecker::Analysis {
public:
  Analysis(ShadowStackChecker &Owner, const Graph &G, Findings &Out)
      : Owner(Owner), G(G), Out(Out), Returning(G.findReturning()),
        Said(G.function().applied(Mechanism::ShadowStack).value_or(Claim())) {}

  void step(State &S, size_t N);
  void follow(State &S, size_t N, Edge E) const;
  void check(const State &S, size_t N);

  Effects Summary = {/*WritesAnywhere=*/false, /*Touches=*/0};

private:
  /// Where the depth is lost, the check itself shows that it is right.
  bool isAtTop(size_t N) const { return G.depth(N).value_or(0) == 0; }
  bool isTopTrusted(const State &S, size_t N) const {
    return S.has(Verified) || (S.has(Intact) && G.depth(N) == 0);
  }
  bool isPosition(const State &S, size_t N, Register R) const {
    return R == RSP ? isAtTop(N) : S[R] == Holds::Position;
  }
  bool isField(const State &S, const Address &A, int64_t Offset) const {
    return Said.has(shadowstack::flag::Traditional) &&
           S[A.Base] == Holds::Top && A.is(A.Base, Offset);
  }
  void verify(State &S, size_t N) const {
    S.set(G.depth(N) == 0 ? Verified | Intact : Verified);
  }
  bool isShadowSlot(const State &S, size_t N) const;
  const Function *calleeOf(size_t N) const;
  Effects effectsOfCall(size_t N);
  Holds load(const State &S, size_t N) const;
  Holds resultOf(const State &S, size_t N) const;
  bool storeToShadow(State &S, size_t N) const;
  void store(State &S, size_t N) const;
  void call(State &S, size_t N);
  void checkLink(const State &S, size_t N);
  void fail(size_t N, StringRef What) {
    Out.Faults.push_back({Mechanism::ShadowStack, G[N].At, What});
  }

  ShadowStackChecker &Owner;
  const Graph &G;
  Findings &Out;
  BitVector Returning;
  Claim Said;
};

bool ShadowStackChecker::Analysis::isShadowSlot(const State &S,
                                                size_t N) const {
  const Address &A = G[N].Memory;
  if (G.program().file().IsKernel)
    return G.place(N) == kernel::ShadowDistance ||
           (A.is(RSP, kernel::ShadowDistance) && isAtTop(N));
  return A.Segment == SegmentBase::GS && S[A.Base] == Holds::HalfPosition &&
         A.Index == NoRegister && !A.Offset;
}

/// The function that \p N is bound to, whatever the loader does.
const Function *ShadowStackChecker::Analysis::calleeOf(size_t N) const {
  constexpr uint64_t FurthestEntry = 8;
  const Function *F =
      G[N].isDirect() ? G.program().functionAt(G[N].Immediate) : nullptr;
  return F && G[N].Immediate - F->Code.Begin <= FurthestEntry ? F : nullptr;
}

ShadowStackChecker::Effects
ShadowStackChecker::Analysis::effectsOfCall(size_t N) {
  const Function *F = calleeOf(N);
  // A kernel can patch any of its functions.
  if (!F || !Returning[N] || G.program().file().IsKernel)
    return {};
  // By induction, recursion adds no store.
  if (F == &G.function() && Said.is(shadowstack::Outcome::CannotWrite))
    return {/*WritesAnywhere=*/false};
  return Owner.effectsOf(G.program(), *F);
}

Holds ShadowStackChecker::Analysis::load(const State &S, size_t N) const {
  const Address &A = G[N].Memory;
  if ((G.place(N) == 0 && S.has(Intact)) || (A.is(RSP, 0) && S.has(Verified)) ||
      (isShadowSlot(S, N) && S.has(Saved)) ||
      (isField(S, A, TopValue) && S.has(Saved | TopIsOurs)))
    return Holds::ReturnAddress;
  return A.Segment == SegmentBase::FS ? Holds::EncodedTop : Holds::Unknown;
}

Holds ShadowStackChecker::Analysis::resultOf(const State &S, size_t N) const {
  const Instruction &I = G[N];
  auto If = [](bool Holding, Holds What) {
    return Holding ? What : Holds::Unknown;
  };
  switch (I.Width == 8 ? I.Op : Operation::Other) {
  case Operation::Move:
    if (I.Loads)
      return load(S, N);
    return isPosition(S, N, I.From.Reg) ? Holds::Position : S[I.From.Reg];
  case Operation::Pop:
    return If(isTopTrusted(S, N), Holds::ReturnAddress);
  case Operation::LoadAddress:
    if (G.place(N) == 0 || (I.Memory.is(RSP, 0) && isAtTop(N)))
      return Holds::Position;
    return If(I.Memory.is(I.Memory.Base, 0), S[I.Memory.Base]);
  case Operation::ShiftRight:
    return If(I.From.Kind == Operand::Immediate &&
                  I.Immediate == BACKSTOP_SLOT_SHIFT &&
                  S[I.To.Reg] == Holds::Position,
              Holds::HalfPosition);
  case Operation::RotateRight:
    return If(I.Immediate == BACKSTOP_SLOT_SHIFT &&
                  isPosition(S, N, I.From.Reg),
              Holds::HalfPosition);
  case Operation::Add:
    return If(S[I.To.Reg] == Holds::EncodedTop && I.Memory.IsInImage,
              Holds::Top);
  case Operation::ChangeBit:
    // The mark of a function that can pivot.
    return If(I.From.Kind == Operand::Immediate &&
                  I.Immediate == BACKSTOP_CAN_PIVOT_BIT,
              S[I.To.Reg]);
  default:
    return Holds::Unknown;
  }
}

/// Returns whether \p N is such a store.
bool ShadowStackChecker::Analysis::storeToShadow(State &S, size_t N) const {
  const Instruction &I = G[N];
  const Address &A = I.Memory;
  bool IsImmediate = I.From.Kind == Operand::Immediate;
  if (I.is(Operation::Add) && A.Segment == SegmentBase::FS && IsImmediate) {
    if (I.Immediate == BACKSTOP_ENTRY_SIZE &&
        is_contained(S.Registers, Holds::Top)) {
      S.set(Reserved);
      return true;
    }
    if (I.Immediate != -BACKSTOP_ENTRY_SIZE || !S.has(TopIsOurs))
      return false;
    S.set(Saved | TopIsOurs, false);
    return true;
  }
  if (!I.is(Operation::Move))
    return false;
  bool IsTrusted = S[I.From.Reg] == Holds::ReturnAddress;
  if (isShadowSlot(S, N)) {
    S.set(Saved, IsTrusted);
    S.set(Cleared, IsImmediate);
    return true;
  }
  if (isField(S, A, NewPosition) && S.has(Reserved)) {
    S.set(Positioned, isPosition(S, N, I.From.Reg));
    return true;
  }
  if (isField(S, A, NewValue) && S.has(Reserved)) {
    S.set(Saved, IsTrusted && S.has(Positioned));
    S.set(Reserved | Positioned, false);
    return true;
  }
  return isField(S, A, TopPosition) && S.has(TopIsOurs);
}

void ShadowStackChecker::Analysis::store(State &S, size_t N) const {
  const Instruction &I = G[N];
  const Address &A = I.Memory;
  if (storeToShadow(S, N) || appliesKey(G, N))
    return;
  if (I.is(Operation::Move) && A.is(RSP, 0) && isAtTop(N) &&
      S[I.From.Reg] == Holds::ReturnAddress)
    return verify(S, N);
  // The defence against load value injection.
  if (I.Op == Operation::ShiftLeft && I.From.Kind == Operand::Immediate &&
      !I.Immediate)
    return;
  bool IsExact = I.AccessSize && I.Op != Operation::Pop &&
                 (I.Kind == Access::Certain || I.Kind == Access::Masked);
  bool IsGlobal = !A.hasRegisters() && A.Segment == SegmentBase::None;
  bool IsBelowTop = A.isNear(RSP) && A.Offset + I.AccessSize <= 0;
  if (IsExact && (IsGlobal || G.place(N).value_or(0) + I.AccessSize <= 0)) {
    S.set(Verified, S.has(Verified) && (IsGlobal || IsBelowTop));
    return;
  }
  bool WasVerified = S.has(Verified);
  S.noteStrayStore();
  S.set(Verified, WasVerified && IsExact && IsBelowTop);
}

void ShadowStackChecker::Analysis::call(State &S, size_t N) {
  Routine Called = G.routine(N);
  switch (Called.Kind) {
  case RoutineKind::Recover:
    if (S[Called.Argument] == Holds::ReturnAddress)
      verify(S, N);
    break;
  case RoutineKind::Push:
    S.set(Saved, isTopTrusted(S, N));
    break;
  case RoutineKind::PushAt:
    S.set(Saved, S[R10] == Holds::ReturnAddress && S[R11] == Holds::Position);
    break;
  case RoutineKind::Pop:
  case RoutineKind::PopAt: {
    bool IsOurs = S.has(Saved) &&
                  isPosition(S, N, Called.Kind == RoutineKind::Pop ? RSP : R11);
    S.forget(Called.changes());
    S.Registers[R11] = IsOurs ? Holds::ReturnAddress : Holds::Unknown;
    S.set(Saved, false);
    return;
  }
  default:
    break;
  }
  Effects Done = {/*WritesAnywhere=*/false, Called.changes()};
  if (!Called.isInert() && !G.callsTracer(N))
    Done = effectsOfCall(N);
  if (Done.WritesAnywhere || G.depth(N).value_or(0) > 0)
    S.noteStrayStore();
  S.forget(Done.Touches);
  S.Touched |= Done.Touches;
}

void ShadowStackChecker::Analysis::step(State &S, size_t N) {
  const Instruction &I = G[N];
  if (I.WritesFlags || I.Op == Operation::Call)
    S.Flags = Compared::Nothing;
  S.Touched |= I.Names;
  if (I.Op == Operation::Call)
    return call(S, N);

  if (I.is(Operation::Compare) && I.Loads) {
    Register Other = I.From.Reg == NoRegister ? I.To.Reg : I.From.Reg;
    if (S[Other] == Holds::ReturnAddress && I.Memory.is(RSP, 0))
      S.Flags = Compared::Addresses;
    if (isField(S, I.Memory, TopPosition) && isPosition(S, N, Other))
      S.Flags = Compared::Positions;
  }
  Holds Result = resultOf(S, N);
  if (I.Stores)
    store(S, N);
  if (I.StoresThrough || I.IsSystemCall ||
      (I.Op == Operation::Push && G.depth(N).value_or(1) > 0))
    S.noteStrayStore();
  if (I.Writes & setOf(RSP)) {
    S.set(Verified, false);
    S.Flags = Compared::Nothing;
  }
  S.forget(I.Writes);
  if (I.Writes & setOf(I.To.Reg))
    S.Registers[I.To.Reg] = Result;
  // A protected caller passes the address in r10, and skips this load.
  if (Said.has(shadowstack::flag::CallSite) && &I == &G.skipMarks(0))
    S.set(Intact, false);
}

void ShadowStackChecker::Analysis::follow(State &S, size_t N, Edge E) const {
  if (E.Kind == Edge::Unwind) {
    S.noteStrayStore();
    S.forget(S.Touched = UINT16_MAX);
  }
  if (!isTakenIf(G[N], E, Condition::Equal))
    return;
  if (S.Flags == Compared::Addresses)
    verify(S, N);
  if (S.Flags == Compared::Positions)
    S.set(TopIsOurs);
}

/// A callee that is entered behind its first load believes r10.
void ShadowStackChecker::Analysis::checkLink(const State &S, size_t N) {
  const Instruction &I = G[N];
  const Function *F = calleeOf(N);
  bool IsLinked = F ? uint64_t(I.Immediate) != F->Code.Begin && F->isRecorded()
                    : Said.has(shadowstack::flag::CallSite) &&
                          (I.isJump() ? I.From.Kind == Operand::InRegister
                                      : I.From.Reg == R11);
  if (!IsLinked)
    return;
  if (I.isJump() ? S[R10] != Holds::ReturnAddress
                 : !N || !G[N - 1].is(Operation::LoadAddress) ||
                       G[N - 1].To.Reg != R10 || !G[N - 1].Memory.IsInImage ||
                       uint64_t(G[N - 1].Memory.Offset) != I.end())
    fail(N, "the callee is not given its return address in r10");
}

void ShadowStackChecker::Analysis::check(const State &S, size_t N) {
  const Instruction &I = G[N];
  if (isShadowSlot(S, N) || isField(S, I.Memory, I.Memory.Offset))
    Out.ShadowAccesses.insert(N);
  if (G.isRealCall(N))
    checkLink(S, N);
  if (!G.isExit(N))
    return;

  bool IsJumpBack = I.Op == Operation::Jump && G.depth(N) != 0 &&
                    S[I.From.Reg] == Holds::ReturnAddress;
  bool IsReturn = IsJumpBack || I.Op == Operation::Return;
  if (!IsJumpBack && !isTopTrusted(S, N))
    fail(N, Said.is(shadowstack::Outcome::CannotWrite) ||
                    Said.is(shadowstack::Outcome::NeverReturns)
                ? "the check was elided, but the return address can be "
                  "overwritten before this exit"
                : "the return address is not checked before this exit");
  else if (Said.has(shadowstack::flag::Jump) && I.Op == Operation::Return)
    fail(N, "returns through the stack, and not by a jump");
  else if (Said.has(shadowstack::flag::Zero) && !S.has(Cleared))
    fail(N, "the shadow is not cleared before this exit");
  else if (!IsReturn)
    checkLink(S, N);

  Summary.WritesAnywhere |= !S.has(Harmless);
  Summary.Touches |= S.Touched | I.Names;
  if (IsReturn)
    return;
  Effects Rest = effectsOfCall(N);
  Summary.WritesAnywhere |= Rest.WritesAnywhere;
  Summary.Touches |= Rest.Touches;
}

ShadowStackChecker::Effects ShadowStackChecker::effectsOf(const Program &P,
                                                          const Function &F) {
  constexpr unsigned MaxNesting = 1000;
  // Callers never rely on a function that uses the shadow.
  std::optional<Claim> Said = F.applied(Mechanism::ShadowStack);
  if (!Said || Said->is(shadowstack::Outcome::Shadow) ||
      Said->is(shadowstack::Outcome::ShrinkWrapped) || F.IsScattered ||
      Nesting == MaxNesting)
    return {};
  // The entry stands for a function that is still being looked at.
  if (auto [Found, IsNew] = Known.try_emplace(&F); !IsNew)
    return Found->second;
  Graph G(P, F, Assumed);
  Findings Ignored;
  Analysis Callee(*this, G, Ignored);
  ++Nesting;
  solve(G, Callee, State());
  --Nesting;
  return Known[&F] = Callee.Summary;
}

void ShadowStackChecker::check(const Graph &G, Findings &Out) {
  Analysis Exits(*this, G, Out);
  solve(G, Exits, State());
}
