//===- SplitStack.cpp - Check that the stacks stay apart ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows which stack rsp is on. Only calls and returns may use the return
// stack, and they must use no other. Isolation is left to RangeChecks.cpp.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Dataflow.h"
#include "abi/Sections.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

namespace {

enum class Stack : uint8_t { Either, Return, Data };

struct State {
  Stack Current = Stack::Return;
  /// Whether rsp has moved to the function's anchor. Empty if paths disagree.
  std::optional<bool> IsAnchored = false;
  /// While rsp is on the data stack: whether r14 is the return stack's pointer.
  bool KeepsReturnStack = true;
  /// The register that has just been given the address of the anchor.
  Register Anchor = NoRegister;
  /// Whether r11 has passed each of the tests for a protected function.
  bool IsAboveStart = false, IsBelowEnd = false;
  /// The register that holds a target which expects the split state.
  Register Target = NoRegister;

  bool meet(const State &Other, unsigned) {
    bool Changed = keepIfEqual(Current, Other.Current);
    Changed |= keepIfEqual(IsAnchored, Other.IsAnchored);
    Changed |= keepIfEqual(KeepsReturnStack, Other.KeepsReturnStack);
    Changed |= keepIfEqual(Anchor, Other.Anchor, NoRegister);
    Changed |= keepIfEqual(IsAboveStart, Other.IsAboveStart);
    Changed |= keepIfEqual(IsBelowEnd, Other.IsBelowEnd);
    return keepIfEqual(Target, Other.Target, NoRegister) || Changed;
  }
};

class Analysis {
public:
  Analysis(const Graph &G, Findings &Out)
      : G(G), P(G.program()), Out(Out),
        Said(G.function().applied(Mechanism::SplitStack).value_or(Claim())) {
    if (const Section *Home = P.file().sectionNamed(sections::SplitText))
      Gathered = Home->Memory;
  }

  void step(State &S, size_t N) const;
  void follow(State &S, size_t N, Edge E) const;
  void check(const State &S, size_t N);

private:
  bool expectsSplitState(uint64_t Address) const;
  bool isThunk(uint64_t Address) const;
  bool handlesAnchor(const State &S, size_t N) const;
  bool takesSplitEntry(const Instruction &I) const;
  StringRef findFaultOnDataStack(const State &S, size_t N) const;
  StringRef findFaultOnReturnStack(const State &S, size_t N) const;

  const Graph &G;
  const Program &P;
  Findings &Out;
  Claim Said;
  Range Gathered;
};

} // namespace

/// A thunk passes its target to the runtime.
bool Analysis::isThunk(uint64_t Address) const {
  Instruction I = P.decodeAt(Address);
  if (I.Op == Operation::EndBranch)
    I = P.decodeAt(I.end());
  Instruction Jump = P.decodeAt(I.end());
  return I.Writes == setOf(R11) && Jump.Op == Operation::Jump &&
         P.routineOf(Jump).Kind == RoutineKind::CallAny;
}

bool Analysis::expectsSplitState(uint64_t Address) const {
  const Function *F = P.functionAt(Address);
  if (F && F->applied(Mechanism::SplitStack))
    return Address == F->splitEntry();
  // A trampoline has no record of this mechanism.
  if (F && F->isTrampoline() && Gathered.contains(Address))
    return F->Body && Address == F->splitEntry();
  // -mfunction-return=thunk-extern returns by a jump to such a thunk.
  if (P.decodeAt(Address).Op == Operation::Return ||
      (F && F->Name == "__x86_return_thunk"))
    return true;
  Routine Called = P.routineAt(Address);
  return Called.isInert() || Called.Kind == RoutineKind::CallAny ||
         Called.Kind == RoutineKind::CallSplitEntry || isThunk(Address);
}

/// Whether \p N moves rsp to the anchor, fills that in, or leaves it.
bool Analysis::handlesAnchor(const State &S, size_t N) const {
  const Instruction &I = G[N];
  if (I.exchanges(R11, RSP))
    return S.Anchor == R11 && S.IsAnchored == false;
  return I.is(Operation::Move) && I.Memory.is(RSP, 0) && S.IsAnchored == true &&
         (I.To.Reg == RSP ||
          (I.From.Reg == R11 && N && G[N - 1].exchanges(R11, RSP)));
}

/// Whether \p I gives the split entry of the protected function in r11.
bool Analysis::takesSplitEntry(const Instruction &I) const {
  if (P.hasSeparateEntries())
    return I.is(Operation::LoadAddress) && I.Memory.is(R11, SeparateEntrySize);
  return I.is(Operation::Move) && I.From.Reg == R11;
}

void Analysis::step(State &S, size_t N) const {
  const Instruction &I = G[N];
  if (I.isToggle()) {
    if (S.Current != Stack::Either)
      S.Current = S.Current == Stack::Data ? Stack::Return : Stack::Data;
    S.KeepsReturnStack = true;
    return;
  }
  if (S.Current == Stack::Return && I.Writes & setOf(RSP) &&
      handlesAnchor(S, N))
    S.IsAnchored = I.Op == Operation::Exchange;

  RegisterSet Writes = I.Writes | (G.isRealCall(N) ? CallerSaved : 0);
  const std::optional<SplitVariables> &Variables = P.splitVariables();
  bool FindsAnchor = (I.is(Operation::Add) && I.Memory.IsInImage && Variables &&
                      uint64_t(I.Memory.Offset) == Variables->Origin) ||
                     (I.is(Operation::Move) && S.Anchor != NoRegister &&
                      I.From.Reg == S.Anchor);
  if (FindsAnchor || Writes & setOf(S.Anchor))
    S.Anchor = FindsAnchor ? I.To.Reg : NoRegister;
  // A callee on the data stack may save r14 there.
  if (S.Current == Stack::Data && (Writes & setOf(R14) || G.isRealCall(N)))
    S.KeepsReturnStack = FindsAnchor && S.IsAnchored == true;

  bool FindsTarget =
      I.is(Operation::LoadAddress) && I.Memory.IsInImage
          ? P.routineAt(I.Memory.Offset).Kind == RoutineKind::CallAny
          : S.IsAboveStart && S.IsBelowEnd && takesSplitEntry(I);
  if (FindsTarget || Writes & setOf(S.Target))
    S.Target = FindsTarget ? I.To.Reg : NoRegister;
  if (Writes & setOf(R11))
    S.IsAboveStart = S.IsBelowEnd = false;
}

void Analysis::follow(State &S, size_t N, Edge E) const {
  if (G[N].Op != Operation::Branch)
    return;
  // The frame may be settled in between.
  size_t Test = N;
  while (Test && G[Test - 1].Op == Operation::LoadAddress &&
         G[Test - 1].To.Reg == R14)
    --Test;
  if (!Test || !G[Test - 1].is(Operation::Compare) || G[Test - 1].To.Reg != R11)
    return;
  std::optional<uint64_t> Bound = P.fixedAddressIn(G[Test - 1]);
  S.IsAboveStart |=
      Bound == Gathered.Begin && isTakenIf(G[N], E, Condition::AboveOrEqual);
  S.IsBelowEnd |= Bound == Gathered.End && isTakenIf(G[N], E, Condition::Below);
}

StringRef Analysis::findFaultOnDataStack(const State &S, size_t N) const {
  if (G.isExit(N))
    return "leaves with rsp on the data stack";
  if (G[N].isToggle())
    return S.KeepsReturnStack
               ? ""
               : "toggles to a return stack whose pointer may have been "
                 "overwritten";
  // Assembly and setjmp may, if the function can find the return stack again.
  if (Said.has(splitstack::flag::Anchored))
    return "";
  if (G[N].Op == Operation::Call)
    return "calls with rsp on the data stack";
  return G[N].Names & setOf(R14) ? "uses the return stack for data" : "";
}

StringRef Analysis::findFaultOnReturnStack(const State &S, size_t N) const {
  const Instruction &I = G[N];
  if (G.isExit(N) && S.IsAnchored != false)
    return "leaves with rsp at its anchor";
  if (G.isExit(N) && G.depth(N).value_or(0) != 0)
    return "leaves without giving its frame back";
  if (I.Op == Operation::Call || (I.isJump() && G.isExit(N))) {
    bool IsTested = I.From.Reg == R11 && S.IsAboveStart && S.IsBelowEnd &&
                    !P.hasSeparateEntries();
    bool IsExpected = I.isDirect()
                          ? expectsSplitState(I.Immediate)
                          : (I.From.Reg == S.Target || IsTested) && !I.Loads;
    return IsExpected ? "" : "gives the return stack to unprotected code";
  }
  // A function with a cleanup handler leaves an address there for unwinders.
  bool NamesCancelFrame = I.is(Operation::Move) && I.From.Reg == R11 &&
                          I.Memory.is(RSP, -8) && N &&
                          G[N - 1].is(Operation::LoadAddress) &&
                          G[N - 1].Memory.IsInImage && G[N - 1].To.Reg == R11;
  if (I.Op == Operation::Return || I.isToggle() || handlesAnchor(S, N) ||
      NamesCancelFrame)
    return "";
  return I.Names & setOf(RSP) ? "uses the return stack for data" : "";
}

void Analysis::check(const State &S, size_t N) {
  StringRef What = S.Current == Stack::Data     ? findFaultOnDataStack(S, N)
                   : S.Current == Stack::Return ? findFaultOnReturnStack(S, N)
                                                : "is reached on both stacks";
  // All that follows such a place would be reported too.
  if (!What.empty() && (Out.Faults.empty() || S.Current != Stack::Either ||
                        Out.Faults.back().What != What))
    Out.Faults.push_back({Mechanism::SplitStack, G[N].At, What});
}

void backstop::verify::checkSplitStack(const Graph &G, Findings &Out) {
  const Function &F = G.function();
  // Unprotected callers must be sent through the runtime.
  if (F.claim(Mechanism::SplitStack)
          .value_or(Claim())
          .is(splitstack::Outcome::TwoEntries) &&
      !F.Body)
    Out.Faults.push_back({Mechanism::SplitStack, F.Code.Begin,
                          "its entry does not start a return stack"});
  Analysis Stacks(G, Out);
  solve(G, Stacks, State());
}
