//===- Verifier.cpp - Check all of a binary's claims ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Some edges are false, and bring a state that the compiler never allowed for.
// A call that cannot throw may lie in the range of a landing pad, and with open
// ends, one that does not return seems to run into the next block. So a
// function that fails gets a second look, without the edges that may be such.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"

#include <set>

using namespace llvm;
using namespace backstop::verify;

namespace {

class Verifier {
public:
  explicit Verifier(const Program &P) : P(P), Core(findCore(P.file())) {}
  Verdict run();

private:
  using Name = std::pair<uint64_t, StringRef>;
  static Name nameOf(Callee C) { return {C.Address.value_or(0), C.Import}; }

  std::vector<Fault> check(const Graph &G, ShadowStackChecker &Shadow) const;
  void noteReturns(const Graph &G);
  void report(ArrayRef<Fault> Faults, const Function *Where);
  void doubt(const Function &F, uint64_t Address, StringRef What);
  void lookAgain(ArrayRef<const Function *> Suspects);

  const Program &P;
  Range Core;
  std::set<Name> Returning;
  Verdict Result;
};

} // namespace

static SmallVector<Mechanism, NumMechanisms> appliedTo(const Function &F) {
  return to_vector<NumMechanisms>(make_filter_range(
      AllMechanisms, [&](Mechanism M) { return F.applied(M).has_value(); }));
}

/// Finds the code that the checks would not be able to follow.
static void checkDecoding(const Graph &G, Findings &Out) {
  Mechanism Of = appliedTo(G.function()).front();
  for (const Block &B : G.blocks()) {
    for (size_t N = B.First; N <= B.Last; ++N) {
      const Instruction &I = G[N];
      if (I.Op == Operation::Invalid)
        Out.Faults.push_back({Of, I.At,
                              "this is no instruction to be had in "
                              "a compiled function"});
      else if (I.isJump() && I.isDirect() && !G.isExit(N) &&
               G.function().Code.contains(I.Immediate) &&
               !G.indexOf(I.Immediate))
        Out.Faults.push_back({Of, I.At, "jumps into an instruction"});
      else if (!G.function().HasOpenEnds && G.runsOffTheEnd(N))
        Out.Faults.push_back({Of, I.At, "runs off the end of the function"});
    }
  }
}

std::vector<Fault> Verifier::check(const Graph &G,
                                   ShadowStackChecker &Shadow) const {
  const Function &F = G.function();
  Findings Out;
  checkDecoding(G, Out);
  if (F.applied(Mechanism::ShadowStack))
    Shadow.check(G, Out);
  if (std::optional<Claim> Said = F.applied(Mechanism::XOM);
      Said && Said->Outcome == xom::Checked && !Said->has(xom::Freestanding))
    checkRanges(G, Mechanism::XOM, Core, Out);
  if (std::optional<Claim> Said = F.applied(Mechanism::SplitStack)) {
    checkSplitStack(G, Out);
    if (Said->has(splitstack::Isolated))
      checkRanges(G, Mechanism::SplitStack, Core, Out);
  }
  if (F.applied(Mechanism::Diversify))
    checkDiversification(G, Out);
  return std::move(Out.Faults);
}

void Verifier::noteReturns(const Graph &G) {
  for (auto [N, I] : enumerate(G.code())) {
    if (I.Op == Operation::Return)
      Returning.insert({G.function().splitEntry(), {}});
    else if (G.isRealCall(N) && G.expectsReturn(N))
      Returning.insert(nameOf(G.callee(N)));
  }
  // That stands for all the calls through pointers.
  Returning.erase(Name());
}

void Verifier::report(ArrayRef<Fault> Faults, const Function *Where) {
  for (const Fault &Each : Faults)
    Result.Faults.push_back({Each, Where});
}

void Verifier::doubt(const Function &F, uint64_t Address, StringRef What) {
  for (Mechanism M : appliedTo(F))
    Result.Doubts.push_back({{M, Address, What}, &F});
}

void Verifier::lookAgain(ArrayRef<const Function *> Suspects) {
  auto MayNotReturn = [&](Callee C) { return !Returning.count(nameOf(C)); };
  ShadowStackChecker Strict, Lenient(MayNotReturn);
  for (const Function *F : Suspects) {
    std::vector<Fault> Faults = check(Graph(P, *F, MayNotReturn), Lenient);
    report(Faults, F);
    if (!Faults.empty())
      continue;
    Fault First = check(Graph(P, *F), Strict).front();
    First.What = F->HasOpenEnds
                     ? "holds only if an earlier call does not come back, or a "
                       "switch does not get an impossible value"
                     : "holds only if an earlier call does not throw";
    Result.Doubts.push_back({First, F});
  }
}

Verdict Verifier::run() {
  ShadowStackChecker Shadow;
  std::vector<const Function *> Suspects;
  bool HidesCode = false;
  for (const Function &F : P.functions()) {
    if (appliedTo(F).empty())
      continue;
    if (std::optional<Claim> Said = F.applied(Mechanism::XOM)) {
      if (Said->has(xom::Freestanding))
        Result.Doubts.push_back({{Mechanism::XOM, F.Code.Begin,
                                  "freestanding checks are not followed"},
                                 &F});
      else
        HidesCode = true;
    }
    if (F.IsScattered) {
      doubt(F, F.Code.Begin, "it is split over sections, and not followed");
      continue;
    }
    Graph G(P, F);
    noteReturns(G);
    if (!check(G, Shadow).empty())
      Suspects.push_back(&F);
    if (std::optional<size_t> N = G.findStrayReturn())
      doubt(F, G[*N].At, "no path to this return was found");
  }
  lookAgain(Suspects);

  std::vector<Fault> Layout;
  if (HidesCode)
    checkLayout(P.file(), Layout);
  report(Layout, nullptr);
  for (std::vector<Finding> *List : {&Result.Faults, &Result.Doubts})
    sort(*List, [](const Finding &A, const Finding &B) {
      return std::tie(A.Address, A.Of, A.What) <
             std::tie(B.Address, B.Of, B.What);
    });
  return std::move(Result);
}

Verdict backstop::verify::verify(const Program &P) { return Verifier(P).run(); }
