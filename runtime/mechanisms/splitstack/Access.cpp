//===- Access.cpp - The report of an access to a return stack -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes a failed check to the core. A slow path is not told whether
// the access reads or writes, so the report does not say.
//
//===----------------------------------------------------------------------===//

#include "core/Print.h"
#include "core/Report.h"
#include "mechanisms/splitstack/SplitStackExports.h"

using namespace backstop;

static void describe(const Violation &, unsigned Thread, char *Line,
                     size_t Size) {
  format(Line, Size,
         "Access to the return stacks in thread T%u, stopped by a range check",
         Thread);
}

void __backstop_splitstack_report_access_v1(uintptr_t Address,
                                            Response OnAccess, uintptr_t Pc,
                                            uintptr_t Sp, uintptr_t Bp,
                                            uintptr_t R14) {
  Violation What = {};
  What.Kind = "return-stack-access";
  What.Address = Address;
  What.Recoverable = OnAccess == Response::Recover;
  What.Describe = describe;
  What.Hint = "no object lies there, so the pointer or its index is corrupt; "
              "-fsanitize=address may find the cause.";
  What.Site = {Pc, Sp, Bp, /*Interrupted=*/false, R14};
  reportViolation(What);
}
