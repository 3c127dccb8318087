//===- Diversify.cpp - Check that addresses are hidden --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks keys, decoys and trampolines. How random a layout is cannot be told
// from one binary, so of shuffling this only checks that the linker has done
// it.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Dataflow.h"
#include "abi/ReturnKeys.h"
#include "abi/Sections.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

bool backstop::verify::appliesKey(const Graph &G, size_t N) {
  // The runtime knows a place for a key by a movabs of zero, which may have a
  // prefix.
  const Instruction &I = G[N];
  if (!N || !I.is(Operation::Xor) || !I.Stores || !I.Memory.is(RSP, 0))
    return false;
  const Instruction &Load = G[N - 1];
  return Load.is(Operation::Move) && Load.Size >= KeyLoadSize &&
         Load.From.Kind == Operand::Immediate && !Load.Immediate &&
         Load.To.Reg == I.From.Reg;
}

static void fail(Findings &Out, uint64_t Address, StringRef What) {
  Out.Faults.push_back({Mechanism::Diversify, Address, What});
}

static size_t firstInstruction(const Graph &G) {
  return G.indexOf(G.skipMarks(0).At).value_or(0);
}

static bool clears(const Instruction &I, Register R) {
  return I.Op == Operation::Xor && I.To.Reg == R && I.From.Reg == R;
}

namespace {

struct Keys {
  struct State {
    /// This is empty if the paths that lead here disagree.
    std::optional<bool> IsEncrypted = false;
    bool meet(const State &Other, unsigned) {
      return keepIfEqual(IsEncrypted, Other.IsEncrypted);
    }
  };

  void step(State &S, size_t N) const {
    if (S.IsEncrypted && appliesKey(G, N) && G.depth(N).value_or(0) == 0)
      S.IsEncrypted = !*S.IsEncrypted;
  }
  void follow(State &, size_t, Edge) const {}
  void check(const State &S, size_t N) const;

  const Graph &G;
  Findings &Out;
};

} // namespace

void Keys::check(const State &S, size_t N) const {
  if (G.isExit(N) && S.IsEncrypted != false)
    fail(Out, G[N].At, "the return address is not decrypted before this exit");
  if (appliesKey(G, N) && !clears(G.skipMarks(N + 1), G[N].From.Reg))
    fail(Out, G[N].At, "the key is left in its register");
  if (!G.isRealCall(N))
    return;
  if (S.IsEncrypted != true)
    fail(Out, G[N].At, "the return address is not encrypted during this call");
  else if (G.expectsReturn(N) && !G.skipMarks(N + 1).isWipe() &&
           !G.isThreadLocalLookup(N))
    fail(Out, G[N].At, "the plain address is not wiped after this call");
}

static void checkKeys(const Graph &G, Findings &Out) {
  // The runtime draws a new key where it finds the prefix of EntryXor.
  size_t Xor = firstInstruction(G) + 1;
  if (Xor >= G.code().size() || !appliesKey(G, Xor) ||
      G.program().file().bytesAt(G[Xor].At)[0] != EntryXor[0])
    return fail(Out, G.function().Code.Begin,
                "the return address is not encrypted on entry");
  Keys Analysis = {G, Out};
  solve(G, Analysis, Keys::State());
}

static bool passesTripwire(const Graph &G, size_t N) {
  if (!N || !G[N - 1].is(Operation::LoadAddress) || G[N - 1].To.Reg != R11 ||
      !G[N - 1].Memory.IsInImage)
    return false;
  std::optional<size_t> Wire = G.indexOf(G[N - 1].Memory.Offset);
  return Wire && (G[*Wire].Op == Operation::Trap ||
                  G.routine(*Wire).Kind == RoutineKind::Tripwire);
}

/// The function that a call of \p Target runs, behind its trampoline if any.
static const Function *bodyOf(const Program &P, Callee Target) {
  const Function *F = Target.Address ? P.functionAt(*Target.Address) : nullptr;
  if (F && F->isTrampoline())
    for (const Instruction &I : P.decode(F->Code))
      if (I.Op == Operation::Jump && I.isDirect())
        return P.functionAt(I.Immediate);
  return F;
}

/// A callee with a rare convention takes no decoy.
static bool mayTakeDecoy(const Graph &G, size_t N) {
  const Function *F = bodyOf(G.program(), G.callee(N));
  std::optional<Claim> Said = F ? F->claim(Mechanism::Diversify) : std::nullopt;
  constexpr size_t Nearby = 3;
  bool NeedsR11 = G[N].Names & setOf(R11) ||
                  any_of(G.code().take_front(N).take_back(Nearby),
                         [](const Instruction &I) {
                           return I.Op == Operation::Move && I.To.Reg == R11;
                         });
  return !NeedsR11 && !G.isThreadLocalLookup(N) &&
         (!Said || F->isTrampoline() || Said->has(diversify::flag::Decoy));
}

static void checkDecoys(const Graph &G, Findings &Out) {
  size_t First = firstInstruction(G);
  const Instruction &Push = G.skipMarks(First), &Next = G.skipMarks(First + 1);
  // The real address moves down and the decoy takes its place, or it stays.
  bool IsRealBelow = Push.Loads && Push.Memory.is(RSP, 0) &&
                     Next.is(Operation::Move) && Next.From.Reg == R11 &&
                     Next.Memory.is(RSP, 8);
  if (Push.Op != Operation::Push || (!IsRealBelow && Push.From.Reg != R11))
    return fail(Out, G.function().Code.Begin, "no decoy is kept on entry");

  for (const Block &B : G.blocks()) {
    for (size_t N = B.First; N <= B.Last; ++N) {
      const Instruction &I = G[N];
      if (G.isRealCall(N) && !passesTripwire(G, N) && mayTakeDecoy(G, N))
        fail(Out, I.At, "this call passes no decoy");
      if (!G.isExit(N))
        continue;
      bool IsReturn = I.Op == Operation::Return;
      int64_t Real = IsRealBelow && IsReturn ? -8 : 0;
      bool MovesBack = N && G[N - 1].Op == Operation::Pop && G[N - 1].Stores &&
                       G[N - 1].Memory.is(RSP, 0);
      if (G.depth(N).value_or(Real) != Real ||
          (IsReturn ? I.Immediate != -Real : IsRealBelow && !MovesBack))
        fail(Out, I.At, "this exit does not use the real return address");
    }
  }
}

void backstop::verify::checkDiversification(const Graph &G, Findings &Out) {
  const Function &F = G.function();
  Claim Said = F.applied(Mechanism::Diversify).value_or(Claim());
  const Section *Home = G.program().file().sectionAt(F.Code.Begin);
  if (!Said.has(diversify::flag::OwnSection) &&
      (!Home || (Home->Name != sections::ShuffledText &&
                 Home->Name != sections::SplitText)))
    fail(Out, F.Code.Begin, "the linker has not shuffled it");
  if (Said.has(diversify::flag::NoPointer) &&
      G.program().isExposed(F.Code.Begin))
    fail(Out, F.Code.Begin, "a pointer leads to it");
  if (Said.has(diversify::flag::Encrypted))
    checkKeys(G, Out);
  if (Said.has(diversify::flag::Decoy))
    checkDecoys(G, Out);
}
