//===- Checks.h - The checks of each mechanism ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each takes a function whose record says that the mechanism was applied, and
// looks for a path on which its machine code does not bear that out.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_CHECKS_H
#define BACKSTOP_VERIFY_CHECKS_H

#include "Graph.h"
#include "abi/RangeChecks.h"
#include "llvm/ADT/DenseSet.h"

namespace backstop::verify {

/// The least size of the inaccessible gap on each side of a guarded region.
constexpr int64_t GapSize = BACKSTOP_GAP;

struct Fault {
  Mechanism Of;
  uint64_t Address;
  llvm::StringRef What;
};

/// What the checks of one function find.
struct Findings {
  std::vector<Fault> Faults;
  /// The instructions with which the shadow stack reaches its own memory.
  llvm::DenseSet<size_t> ShadowAccesses;
};

/// Keeps what it learns of callees, on which elision relies.
class ShadowStackChecker {
public:
  /// \p Assumed applies to the callees' graphs.
  explicit ShadowStackChecker(Throwing Assumed) : Assumed(Assumed) {}

  void check(const Graph &G, Findings &Out);

private:
  class Analysis;

  /// What a function may do before it returns. The default is anything.
  struct Effects {
    bool WritesAnywhere = true;
    RegisterSet Touches = UINT16_MAX;
  };
  Effects effectsOf(const Program &P, const Function &F);

  Throwing Assumed;
  llvm::DenseMap<const Function *, Effects> Known;
  unsigned Nesting = 0;
};

void checkSplitStack(const Graph &G, Findings &Out);
void checkDiversification(const Graph &G, Findings &Out);

/// Whether \p G[N] applies a key to the word at rsp.
bool appliesKey(const Graph &G, size_t N);

/// Whether the range checks that \p Said claims can be followed. A program
/// without the runtime has a bound and a handler of its own.
inline bool hasKnownChecks(const Binary &File, Claim Said) {
  return File.IsKernel || !Said.has(xom::flag::Freestanding);
}

/// Where the code lies, with whatever else is between the gaps around it.
Range findCore(const Binary &File);
/// Checks that nothing but code is executable, and that the gaps are there.
void checkLayout(const Binary &File, std::vector<Fault> &Out);

/// \p Of is XOM, or SplitStack for isolation. Comes after the shadow stack's
/// check.
void checkRanges(const Graph &G, Mechanism Of, Range Core, Findings &Out);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_CHECKS_H
