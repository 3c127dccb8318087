//===- Report.h - The allocators' way to a report ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator may be preloaded into a program that has a runtime of its own.
// Going through an exported function finds that runtime, with the program's
// handler and its knowledge of the stack.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_REPORT_H
#define BACKSTOP_SERVICES_HEAP_REPORT_H

#include "core/Faults.h"
#include "core/Unwind.h"

namespace backstop::heap {

struct Finding {
  const char *Kind, *Description, *Hint;
  uintptr_t Address;
  /// This is the return address from the allocator into the program.
  uintptr_t Caller;
  /// If not null, the report starts at this fault instead.
  const ucontext_t *Context;
  const RecordedStack *Past;
};

} // namespace backstop::heap

BACKSTOP_EXPORT __attribute__((noreturn)) void
__backstop_heap_report_v1(const backstop::heap::Finding *What);

/// Claims SIGSEGV in the runtime whose stand-ins the program calls.
BACKSTOP_EXPORT void
__backstop_heap_filter_faults_v1(backstop::FaultFilter Filter);

#endif // BACKSTOP_SERVICES_HEAP_REPORT_H
