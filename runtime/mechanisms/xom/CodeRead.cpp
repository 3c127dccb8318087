//===- CodeRead.cpp - The report of a read of code ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes the read to the core. The report names the place that was
// read, and never shows its bytes.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/CodeRead.h"
#include "core/FrameRule.h"
#include "core/Print.h"
#include "core/Report.h"
#include "mechanisms/xom/AllowedRead.h"

using namespace backstop;

static void describe(const Violation &What, unsigned Thread, char *Line,
                     size_t Size) {
  format(Line, Size, "READ of execute-only code in thread T%u, stopped by a %s",
         Thread, What.Site.Interrupted ? "protection key" : "range check");
}

static const char *hintFor(uintptr_t Address, bool StoppedByKey) {
  uintptr_t Start, End;
  if (findUnwindGap(Address, Start, End))
    return "if the read is intended, this may be a constant that assembly "
           "keeps in .text: move it to .rodata, or mark the reader or its "
           "caller BACKSTOP_NO_XOM.";
  // Only a function that has a key changes an address.
  if (StoppedByKey && decodeReturnAddress(Address, UINTPTR_MAX) != UINTPTR_MAX)
    return "this function encrypts its return address. If the reader is an "
           "unwinder that looks for its key, build the code that asks for the "
           "trace with -fsanitize-diversify-returns=xor too, or use =decoy.";
  return "if the read is intended, use __backstop_copy_code or mark the "
         "function BACKSTOP_NO_XOM.";
}

void xom::reportRead(uintptr_t Address, Response OnRead, const Frame &Reader) {
  Violation What = {};
  What.Kind = "code-read";
  What.Address = Address;
  What.Recoverable = OnRead == Response::Recover;
  What.Allowable = true;
  What.Describe = describe;
  What.Related = Address;
  What.RelatedTitle = "The address points to";
  What.Hint = hintFor(Address, Reader.Interrupted);
  What.Site = Reader;
  reportViolation(What);
}

void __backstop_xom_report_read_v1(uintptr_t Address, Response OnRead,
                                   uintptr_t Pc, uintptr_t Sp, uintptr_t Bp,
                                   uintptr_t R14) {
  const Frame Checker = {Pc, Sp, Bp, /*Interrupted=*/false, R14};
  xom::reportRead(Address, OnRead, Checker);
  xom::noteAllowedRead(Address, Checker);
}
