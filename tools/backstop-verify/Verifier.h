//===- Verifier.h - Check all of a binary's claims --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the checks that each function's records call for.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_VERIFIER_H
#define BACKSTOP_VERIFY_VERIFIER_H

#include "Checks.h"

namespace backstop::verify {

struct Finding : Fault {
  /// This is null if the finding is about the layout.
  const Function *Where;
};

/// Both lists are in the order of the addresses.
struct Verdict {
  /// Claims that are false.
  std::vector<Finding> Faults;
  /// Claims that could be neither proved nor refuted.
  std::vector<Finding> Unproved;
};

Verdict checkClaims(const Program &P);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_VERIFIER_H
