//===- Verifier.cpp - Check all of a binary's claims ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A call that cannot throw may lie in the range of a landing pad, and its edge
// then brings a state that the compiler never allowed for. So a function that
// fails is checked again without such edges. If it then passes, its claim is
// reported as unproved.
//
//===----------------------------------------------------------------------===//

#include "Verifier.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

namespace {

class Verifier {
public:
  explicit Verifier(const Program &P) : P(P), Core(findCore(P.file())) {}
  Verdict run();

private:
  std::vector<Fault> check(const Graph &G, ShadowStackChecker &Shadow) const;
  void report(ArrayRef<Fault> Faults, const Function *Where);
  void noteUnproved(const Function &F, uint64_t Address, StringRef What);
  void recheck(ArrayRef<const Function *> Failed);

  const Program &P;
  Range Core;
  Verdict Result;
};

} // namespace

static SmallVector<Mechanism> appliedTo(const Function &F) {
  return to_vector(make_filter_range(CheckedMechanisms, [&](Mechanism M) {
    return F.applied(M).has_value();
  }));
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
      else if (G.runsOffTheEnd(N))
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
      Said && Said->is(xom::Outcome::Checked) &&
      hasKnownChecks(P.file(), *Said))
    checkRanges(G, Mechanism::XOM, Core, Out);
  if (std::optional<Claim> Said = F.applied(Mechanism::SplitStack)) {
    checkSplitStack(G, Out);
    if (claimsIsolation(*Said))
      checkRanges(G, Mechanism::SplitStack, Core, Out);
  }
  if (F.applied(Mechanism::Diversify))
    checkDiversification(G, Out);
  return std::move(Out.Faults);
}

void Verifier::report(ArrayRef<Fault> Faults, const Function *Where) {
  for (const Fault &Each : Faults)
    Result.Faults.push_back({Each, Where});
}

void Verifier::noteUnproved(const Function &F, uint64_t Address,
                            StringRef What) {
  for (Mechanism M : appliedTo(F))
    Result.Unproved.push_back({{M, Address, What}, &F});
}

void Verifier::recheck(ArrayRef<const Function *> Failed) {
  ShadowStackChecker Strict(Throwing::EveryCall), Lenient(Throwing::LastCall);
  for (const Function *F : Failed) {
    std::vector<Fault> Faults =
        check(Graph(P, *F, Throwing::LastCall), Lenient);
    report(Faults, F);
    if (!Faults.empty())
      continue;
    Fault First = check(Graph(P, *F, Throwing::EveryCall), Strict).front();
    First.What = "holds only if an earlier call does not throw";
    Result.Unproved.push_back({First, F});
  }
}

Verdict Verifier::run() {
  ShadowStackChecker Shadow(Throwing::EveryCall);
  std::vector<const Function *> Failed;
  bool HidesCode = false;
  for (const Function &F : P.functions()) {
    if (appliedTo(F).empty())
      continue;
    if (std::optional<Claim> Said = F.applied(Mechanism::XOM)) {
      if (!hasKnownChecks(P.file(), *Said))
        Result.Unproved.push_back({{Mechanism::XOM, F.Code.Begin,
                                    "freestanding checks are not followed"},
                                   &F});
      else
        HidesCode = true;
    }
    if (F.IsScattered) {
      noteUnproved(F, F.Code.Begin,
                   "it is split over sections, and not followed");
      continue;
    }
    Graph G(P, F, Throwing::EveryCall);
    if (!check(G, Shadow).empty())
      Failed.push_back(&F);
    if (std::optional<size_t> N = G.findStrayReturn())
      noteUnproved(F, G[*N].At, "no path to this return was found");
  }
  recheck(Failed);

  std::vector<Fault> Layout;
  if (HidesCode)
    checkLayout(P.file(), Layout);
  report(Layout, nullptr);
  for (std::vector<Finding> *List : {&Result.Faults, &Result.Unproved})
    sort(*List, [](const Finding &A, const Finding &B) {
      return std::tie(A.Address, A.Of, A.What) <
             std::tie(B.Address, B.Of, B.What);
    });
  return std::move(Result);
}

Verdict backstop::verify::checkClaims(const Program &P) {
  return Verifier(P).run();
}
