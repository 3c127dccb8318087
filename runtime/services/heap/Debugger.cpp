//===- Debugger.cpp - Noticing gdb ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Debugger.h"
#include "core/Print.h"
#include "os/Files.h"

namespace backstop::heap {

/// Returns zero if there is no tracer, or if /proc does not tell.
static unsigned findTracer() {
  char Text[320];
  if (failed(os::readFile("/proc/self/status", Text, sizeof(Text))))
    return 0;
  for (const char *Line = Text; *Line; Line = findOrEnd(Line + 1, '\n'))
    if (const char *Value = skipPrefix(Line, "\nTracerPid:\t"))
      return consumeNumber(Value, 10);
  return 0;
}

static bool isGdb(unsigned Process) {
  char Path[32], Name[16];
  format(Path, sizeof(Path), "/proc/%u/comm", Process);
  return !failed(os::readFile(Path, Name, sizeof(Name))) &&
         skipPrefix(Name, "gdb");
}

bool runsUnderGdb() {
  enum Answer { Unknown, Yes, No };
  BACKSTOP_ALWAYS_WRITTEN static int Known;
  if (__atomic_load_n(&Known, __ATOMIC_RELAXED) == Unknown) {
    const unsigned Tracer = findTracer();
    __atomic_store_n(&Known, Tracer && isGdb(Tracer) ? Yes : No,
                     __ATOMIC_RELAXED);
  }
  return __atomic_load_n(&Known, __ATOMIC_RELAXED) == Yes;
}

} // namespace backstop::heap
