//===- Report.cpp - Report a return to a decoy ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "common/Report.h"
#include "common/Print.h"
#include "diversify/Interface.h"

using namespace backstop;

static void describe(const Violation &, unsigned Thread, char *Line,
                     size_t Size) {
  format(Line, Size,
         "Thread T%u went to a decoy return address, which no correct program "
         "does",
         Thread);
}

void __backstop_diversify_report_tripwire_v1(uintptr_t Pc) {
  constexpr uintptr_t CallSize = 5;
  Violation What = {};
  What.Kind = "tripwire";
  What.Address = Pc - CallSize;
  What.Describe = describe;
  What.Hint = "an address that was read from a stack has been used as code.";
  // Nothing is known of the frame, so the trace ends there.
  What.Site = {Pc, 0, 0};
  reportViolation(What);
}
