//===- Report.cpp - Report a tripwire, or missing keys --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Report.h"
#include "core/Print.h"
#include "mechanisms/diversify/DiversifyExports.h"
#include "os/Error.h"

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

void __backstop_diversify_report_no_keys_v1(KeyStep Step, long Error) {
  if (Step == KeyStep::GetRandom)
    fatal("cannot-draw-keys", "getrandom failed: %s", describeError(Error));
  fatal("cannot-draw-keys",
        "the keys are written into the code, but mprotect failed: %s\n"
        "HINT: where code may never be written, use "
        "-fsanitize-diversify-returns=decoy.",
        describeError(Error));
}
