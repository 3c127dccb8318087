//===- Report.cpp - The allocators' way to a report -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Report.h"
#include "core/Print.h"
#include "core/Report.h"

using namespace backstop;

static void describe(const Violation &What, unsigned Thread, char *Line,
                     size_t Size) {
  format(Line, Size, "%s in thread T%u", What.Subject, Thread);
}

void __backstop_heap_report_v1(const heap::Finding *What) {
  Violation Misuse = {};
  Misuse.Kind = What->Kind;
  Misuse.Subject = What->Description;
  Misuse.Address = What->Address;
  Misuse.Describe = describe;
  Misuse.Hint = What->Hint;
  Misuse.Past = What->Past;
  if (What->Context) {
    Misuse.Site = Frame::from(What->Context->uc_mcontext);
  } else {
    Misuse.Site = Frame::current();
    Misuse.EnteredFrom = What->Caller;
  }
  reportViolation(Misuse);
  die();
}

void __backstop_heap_filter_faults_v1(FaultFilter Filter) {
  watchSignal(SIGSEGV, Filter);
}
