//===- Coverage.h - Which functions a mechanism protects --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Puts the records into words, and accounts for the code that has none. That
// counts as the program's unless it is shown not to be; no name is evidence.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_COVERAGE_H
#define BACKSTOP_VERIFY_COVERAGE_H

#include "Program.h"

namespace backstop::verify {

enum class Standing : uint8_t {
  Protected,
  /// The function was shown to need no added code.
  Elided,
  OptedOut,
  NotProtectable,
  WithoutFlag,
  /// Start-up code, the linker's stubs, and Backstop's runtime and thunks.
  Support,
};
constexpr unsigned NumStandings = unsigned(Standing::Support) + 1;

struct Status {
  Standing Kind;
  /// How it is protected, or why not.
  std::string Detail;
};

Status statusOf(const Program &P, const Function &F, Mechanism M);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_COVERAGE_H
