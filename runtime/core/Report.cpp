//===- Report.cpp - The response to a violation ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One thread at a time reports, with all signals blocked and on a stack of the
// runtime's own. With signals blocked the program cannot jump out of a report,
// and a fault within one makes the kernel end the process.
//
//===----------------------------------------------------------------------===//

#include "core/Report.h"
#include "arch/x86_64/Switch.h"
#include "core/FramePrinter.h"
#include "core/Module.h"
#include "core/Output.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Lock.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/Signals.h"
#include "os/Threads.h"

namespace backstop {

static Lock ReportLock;

static void *toPointer(uintptr_t Address) {
  return reinterpret_cast<void *>(Address);
}

static bool isOnReportStack() {
  return uintptr_t(__builtin_frame_address(0)) - uintptr_t(Memory.ReportStack) <
         sizeof(Memory.ReportStack);
}

/// Runs \p Body on the report stack unless that is taken. \p Body returns
/// whether it printed a stack trace. Call with signals blocked.
template <typename Function> static Lock::Result runAlone(Function Body) {
  // The lock does not know a child that a handler has forked.
  if (isOnReportStack())
    return Lock::Nested;
  Lock::Result Result = ReportLock.acquire(ThreadId::current());
  if (Result != Lock::Acquired)
    return Result;
  bool Traced = false;
  auto Run = [&] {
    int Error = errno;
    initCommon(nullptr);
    Traced = Body();
    errno = Error;
  };
  __backstop_run_on_stack(
      &Run, [](void *Callee) { (*static_cast<decltype(Run) *>(Callee))(); },
      Memory.ReportStack + sizeof(Memory.ReportStack));
  // Unwinding leaves a mechanism's secrets on the stack.
  if (Traced &&
      failed(os::advise(uintptr_t(Memory.ReportStack),
                        sizeof(Memory.ReportStack), os::Advice::Discard)))
    __builtin_memset(Memory.ReportStack, 0, sizeof(Memory.ReportStack));
  ReportLock.release();
  return Result;
}

/// The headline comes first, and in one write, since a sandbox may kill the
/// process for what follows.
static void printHeadline(const Violation &What) {
  ThreadId Self = ThreadId::current();
  bool Color = stringsEqual(options().Color, "always");
  char Description[128];
  What.Describe(What, Self.Thread == Self.Process ? 0 : Self.Thread,
                Description, sizeof(Description));
  print("=================================================================\n"
        "%-s==%u==ERROR: Backstop: %s on address %p at pc %p bp %p sp %p%-s\n"
        "%s\n",
        Color ? "\033[1;31m" : "", Self.Process, What.Kind,
        toPointer(What.Address), toPointer(What.Site.Pc),
        toPointer(What.Site.Bp), toPointer(What.Site.dataSp()),
        Color ? "\033[0m" : "", Description);
}

/// This is out of line, so that its large frame is not live while the program's
/// handler runs.
__attribute__((noinline)) static void printDetails(const Violation &What) {
  StackTrace Trace;
  if (What.Caller.Pc)
    Trace.Pcs[Trace.Size++] = What.Site.instruction();
  Trace.unwind(What.Caller.Pc ? What.Caller : What.Site, What.Saved);

  FramePrinter Frames;
  for (unsigned I = 0; I < Trace.Size; ++I)
    Frames.add(Trace.Pcs[I]);
  bool HasRelated = Module().findCode(What.Related);
  if (HasRelated)
    Frames.add(What.Related);
  const unsigned PastCount = What.Past ? 2 : 0;
  for (unsigned I = 0; I < PastCount; ++I)
    for (unsigned J = 0; J < What.Past[I].Size; ++J)
      Frames.add(What.Past[I].Pcs[J]);
  Frames.symbolize();

  Frames.printStack(0, Trace.Size);
  for (unsigned I = 0, First = Trace.Size + HasRelated; I < PastCount; ++I) {
    print("%s by thread T%u here:\n", What.Past[I].Action, What.Past[I].Thread);
    Frames.printStack(First, First + What.Past[I].Size);
    First += What.Past[I].Size;
  }
  if (HasRelated) {
    print("%s:\n", What.RelatedTitle);
    Frames.printStack(Trace.Size, Trace.Size + 1);
  }
  if (Trace.Restored)
    print("HINT: %u more return address%s overwritten; the stack above uses "
          "the saved copies.\n",
          Trace.Restored, Trace.Restored == 1 ? " was" : "es were");
  print("HINT: %-s\n", What.Hint);

  if (options().PrintSummary) {
    char Summary[2 * MaxPath];
    format(Summary, sizeof(Summary), "SUMMARY: Backstop: %s ", What.Kind);
    size_t Length = stringLength(Summary);
    Frames.summarize(0, Summary + Length, sizeof(Summary) - Length);
    writeSummary(Summary);
  }
}

/// Whether to print a violation that the program survives, and counts it.
static bool admitRecovered(uintptr_t Pc) {
  constexpr int MaxSites = 256;
  BACKSTOP_SPARSE_TABLE static uintptr_t Sites[MaxSites];
  static unsigned Printed;
  if (options().SuppressEqualPcs)
    for (unsigned I = 0; I < min<unsigned>(Printed, MaxSites); ++I)
      if (Sites[I] == Pc)
        return false;

  unsigned Limit = options().MaxReports;
  if (Printed > Limit)
    return false;
  if (Printed++ == Limit) {
    warn("further recovered violations are not reported (max_reports=%u)",
         Limit);
    return false;
  }
  Sites[(Printed - 1) % MaxSites] = Pc;
  return true;
}

static bool goesOn(const Violation &What) {
  return What.Recoverable && !options().HaltOnError;
}

static int askHandler(const Violation &What, bool GoesOn) {
  if (!settings().Handler)
    return BACKSTOP_PRINT_REPORT;
  const backstop_violation Public = {sizeof(Public),
                                     What.Kind,
                                     toPointer(What.Site.instruction()),
                                     toPointer(What.Address),
                                     toPointer(What.Expected),
                                     toPointer(What.Found),
                                     GoesOn};
  return settings().Handler(&Public);
}

static bool respond(const Violation &Given) {
  Violation What = Given;
  if (What.EnteredFrom)
    What.Site = skipTo(What.Site, What.EnteredFrom);
  What.Site = skipBoundary(What.Site);
  const bool GoesOn = goesOn(What);
  const int Answer = askHandler(What, GoesOn);
  if (What.Allowable && Answer == BACKSTOP_ALLOW_READ)
    return false;
  bool Prints = Answer != BACKSTOP_SUPPRESS_REPORT &&
                (!GoesOn || admitRecovered(What.Site.Pc));
  if (Prints) {
    printHeadline(What);
    printDetails(What);
    print(GoesOn ? "==%d==CONTINUING\n" : "==%d==ABORTING\n", os::processId());
  }
  if (!GoesOn)
    die();
  return Prints;
}

/// Bypasses the hooks, which may be what failed.
[[noreturn]] __attribute__((noinline)) static void
dieWithoutReport(const char *Kind, const char *Why) {
  char Line[128];
  format(Line, sizeof(Line), "==%d==ERROR: Backstop: %s %s\n", os::processId(),
         Kind, Why);
  os::write(os::StandardError, Line, stringLength(Line));
  die();
}

void reportViolation(const Violation &What) {
  SignalSet Mask = os::setSignalMask(AllSignals);
  Lock::Result Result = runAlone([&] { return respond(What); });
  if (Result == Lock::Nested)
    dieWithoutReport(What.Kind, "during a report, aborting");
  if (Result == Lock::TimedOut && !goesOn(What))
    dieWithoutReport(What.Kind, "while another report is stuck, aborting");
  os::setSignalMask(Mask);
}

__attribute__((noinline)) static bool printStackFrom(Frame Start) {
  StackTrace Trace;
  Trace.unwind(Start, nullptr);
  FramePrinter Frames;
  for (unsigned I = 0; I < Trace.Size; ++I)
    Frames.add(Trace.Pcs[I]);
  Frames.symbolize();
  Frames.printStack(0, Trace.Size);
  return true;
}

} // namespace backstop

using namespace backstop;

BACKSTOP_EXPORT __attribute__((weak)) void __sanitizer_print_stack_trace() {
  auto *Own = static_cast<uintptr_t *>(__builtin_frame_address(0));
  const Frame Caller = {Own[1], uintptr_t(Own + 2), Own[0]};
  SignalSet Mask = os::setSignalMask(AllSignals);
  // From a handler or a death callback, there is room below the report's
  // frames.
  if (runAlone([&] { return printStackFrom(Caller); }) == Lock::Nested)
    printStackFrom(Caller);
  os::setSignalMask(Mask);
}
