//===- Report.h - The response to a violation -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What all mechanisms do on finding a violation: tell the program's handler,
// print a report, and end the process or go on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_REPORT_H
#define BACKSTOP_CORE_REPORT_H

#include "core/Shared.h"
#include "core/Unwind.h"

namespace backstop {

struct Violation {
  const char *Kind;    ///< In kebab case.
  const char *Subject; ///< For Describe, as in "return address".
  uintptr_t Address, Expected, Found;
  bool Recoverable;
  /// Whether the handler may answer BACKSTOP_ALLOW_READ.
  bool Allowable;

  /// Gives the report's second line. \p Thread is the number after "T".
  void (*Describe)(const Violation &What, unsigned Thread, char *Line,
                   size_t Size);
  /// If this address lies in code, the report names it after the stack trace,
  /// under the title below.
  uintptr_t Related;
  const char *RelatedTitle;
  /// If this is not null, it points to two more stacks to print.
  const RecordedStack *Past;
  const char *Hint;

  /// The function whose check failed.
  Frame Site;
  /// If not zero, Site is one of the runtime's own frames, and the report
  /// starts at the frame that has this return address.
  uintptr_t EnteredFrom;
  /// Site's caller, if the mechanism knows better than the stack; else all
  /// zero.
  Frame Caller;
  SavedReturnAddress Saved;
};

/// Returns only if the handler allows the access, or if the violation is
/// recoverable and the options agree. Then errno, the signal mask and the x87
/// and vector state are as they were. Needs about 200 bytes of the caller's
/// stack.
void reportViolation(const Violation &What) BACKSTOP_SHARED(report_violation);

} // namespace backstop

#endif // BACKSTOP_CORE_REPORT_H
