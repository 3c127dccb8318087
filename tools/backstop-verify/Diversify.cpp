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
#include "abi/Kernel.h"
#include "abi/ReturnKeys.h"
#include "abi/Sections.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

bool backstop::verify::appliesKey(const Graph &G, size_t N) {
  const Instruction &I = G[N];
  if (!I.is(Operation::Xor) || !I.Stores || !I.Memory.is(RSP, 0))
    return false;
  if (G.program().file().IsKernel)
    return I.From.Kind == Operand::Immediate && I.Immediate == kernel::BlankKey;
  if (!N)
    return false;
  // The runtime knows a place for a key by a movabs of zero, which may have a
  // prefix.
  const Instruction &Load = G[N - 1];
  return Load.is(Operation::Move) && Load.Size >= KeyLoadSize &&
         Load.From.Kind == Operand::Immediate && !Load.Immediate &&
         Load.To.Reg == I.From.Reg;
}

static void fail(Findings &Out, uint64_t Address, StringRef What) {
  Out.Faults.push_back({Mechanism::Diversify, Address, What});
}

static bool isInKernel(const Graph &G) { return G.program().file().IsKernel; }

/// The first instruction after the marks and the hook for tracers.
static size_t firstInstruction(const Graph &G) {
  size_t N = G.indexOf(G.skipMarks(0).At).value_or(0);
  return N + 1 < G.code().size() && G.callsTracer(N) ? N + 1 : N;
}

/// Whether the call \p N is the compiler's. A kernel's inline assembly calls
/// too, but only code that is written in assembly, or through a stack of its
/// own.
static bool isCompiledCall(const Graph &G, size_t N) {
  if (!G.isRealCall(N) || G.callsTracer(N))
    return false;
  if (!isInKernel(G))
    return true;
  Callee Target = G.callee(N);
  const Function *F =
      Target.Address ? G.program().functionAt(*Target.Address) : nullptr;
  return G.depth(N) &&
         ((F && F->isRecorded()) ||
          G.program().nameOf(Target) == "__x86_indirect_thunk_r11");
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
  if (appliesKey(G, N) && !isInKernel(G) &&
      !clears(G.skipMarks(N + 1), G[N].From.Reg))
    fail(Out, G[N].At, "the key is left in its register");
  if (!G.isRealCall(N) || G.callsTracer(N))
    return;
  if (S.IsEncrypted != true)
    fail(Out, G[N].At, "the return address is not encrypted during this call");
  else if (isCompiledCall(G, N) && G.expectsReturn(N) &&
           !G.skipMarks(N + 1).isWipe() && !G.isThreadLocalLookup(N))
    fail(Out, G[N].At, "the plain address is not wiped after this call");
}

static bool encryptsOnEntry(const Graph &G) {
  size_t Xor = firstInstruction(G) + !isInKernel(G);
  // The runtime draws a new key where it finds the prefix of EntryXor.
  return Xor < G.code().size() && appliesKey(G, Xor) &&
         (isInKernel(G) ||
          G.program().file().bytesAt(G[Xor].At)[0] == EntryXor[0]);
}

/// A kernel draws keys and unwinds by its table.
static void checkListing(const Graph &G, std::optional<int32_t> Key,
                         Findings &Out) {
  const auto &Listed = G.program().file().ListedKeys;
  uint64_t Start = G.function().Code.Begin;
  auto Found = Listed.find(Start);
  if (isInKernel(G) &&
      (Found == Listed.end() ? Key.has_value() : Key != Found->second))
    fail(Out, Start, "the kernel's table is wrong about its return address");
}

static void checkKeys(const Graph &G, Findings &Out) {
  checkListing(G, kernel::BlankKey, Out);
  if (!encryptsOnEntry(G))
    return fail(Out, G.function().Code.Begin,
                "the return address is not encrypted on entry");
  Keys Analysis = {G, Out};
  solve(G, Analysis, Keys::State());
}

/// The register in which a decoy is passed.
static Register carrierIn(const Graph &G) { return isInKernel(G) ? RAX : R11; }

/// The first instruction of kcfi's check before the branch \p N, or else \p N.
static size_t startOfBranch(const Graph &G, size_t N) {
  constexpr size_t Length = 4;
  return N >= Length && G[N - 1].Op == Operation::Trap &&
                 G[N - 2].Op == Operation::Branch &&
                 G[N - 3].Op == Operation::Add
             ? N - Length
             : N;
}

static bool passesTripwire(const Graph &G, size_t Call) {
  size_t N = startOfBranch(G, Call);
  if (!N || !G[N - 1].is(Operation::LoadAddress) ||
      G[N - 1].To.Reg != carrierIn(G) || !G[N - 1].Memory.IsInImage)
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
  Register Carrier = carrierIn(G);
  bool NeedsCarrier =
      G[N].Names & setOf(Carrier) ||
      any_of(G.code().take_front(N).take_back(Nearby),
             [&](const Instruction &I) {
               return I.Op == Operation::Move && I.To.Reg == Carrier;
             });
  return !NeedsCarrier && !G.isThreadLocalLookup(N) &&
         (!Said || F->isTrampoline() || Said->has(diversify::flag::Decoy));
}

static void checkDecoys(const Graph &G, Findings &Out) {
  size_t First = firstInstruction(G);
  const Instruction &Push = G.skipMarks(First), &Next = G.skipMarks(First + 1);
  // The real address moves down and the decoy takes its place, or it stays.
  bool IsRealBelow = Push.Loads && Push.Memory.is(RSP, 0) &&
                     Next.is(Operation::Move) &&
                     Next.From.Reg == carrierIn(G) && Next.Memory.is(RSP, 8);
  if (Push.Op != Operation::Push ||
      (!IsRealBelow && Push.From.Reg != carrierIn(G)))
    return fail(Out, G.function().Code.Begin, "no decoy is kept on entry");
  checkListing(G, IsRealBelow ? std::optional(0) : std::nullopt, Out);

  for (const Block &B : G.blocks()) {
    for (size_t N = B.First; N <= B.Last; ++N) {
      const Instruction &I = G[N];
      if (isCompiledCall(G, N) && !passesTripwire(G, N) && mayTakeDecoy(G, N))
        fail(Out, I.At, "this call passes no decoy");
      if (!G.isExit(N))
        continue;
      // A kernel leaves by a return as it does by a tail call.
      bool IsReturn = I.Op == Operation::Return && !isInKernel(G);
      size_t Start = startOfBranch(G, N);
      int64_t Real = IsRealBelow && IsReturn ? -8 : 0;
      bool MovesBack = Start && G[Start - 1].Op == Operation::Pop &&
                       G[Start - 1].Stores && G[Start - 1].Memory.is(RSP, 0);
      if (G.depth(N).value_or(Real) != Real ||
          (IsReturn ? I.Immediate != -Real : IsRealBelow && !MovesBack))
        fail(Out, I.At, "this exit does not use the real return address");
    }
  }
}

static bool isShuffled(const Binary &File, uint64_t Address) {
  const Section *Home = File.sectionAt(Address);
  StringRef Name = Home ? Home->Name : "";
  // Only the linker script for modules brings a function to their .text.
  return Name == sections::ShuffledText || Name == sections::SplitText ||
         (File.Linked && Name == ".text") ||
         File.between("__backstop_diversify_start", "__backstop_diversify_end")
             .contains(Address);
}

void backstop::verify::checkDiversification(const Graph &G, Findings &Out) {
  const Function &F = G.function();
  Claim Said = F.applied(Mechanism::Diversify).value_or(Claim());
  if (!Said.has(diversify::flag::OwnSection) &&
      !isShuffled(G.program().file(), F.Code.Begin))
    fail(Out, F.Code.Begin, "the linker has not shuffled it");
  // A kernel lists all its functions for its tracers.
  if (Said.has(diversify::flag::NoPointer) && !isInKernel(G) &&
      G.program().isExposed(F.Code.Begin))
    fail(Out, F.Code.Begin, "a pointer leads to it");
  if (Said.has(diversify::flag::Encrypted))
    checkKeys(G, Out);
  if (Said.has(diversify::flag::Decoy))
    checkDecoys(G, Out);
}
