//===- Settings.h - The common layer's sealed state -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Everything that decides what a report does. A violation means that memory
// is corrupt, so none of it may be writable by then. Mechanisms use Options.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SETTINGS_H
#define BACKSTOP_CORE_SETTINGS_H

#include "backstop/backstop.h"
#include "core/Options.h"
#include "core/Sealed.h"

namespace backstop {

constexpr size_t MaxPath = 4096;

/// Ordered so that start-up usually touches only the first page.
struct Settings {
  bool Started, IsReadingOptions;
  bool Secure;
  bool HasReportFd;
  int ReportFd;
  Options Values;
  backstop_violation_handler Handler;
  void (*DeathCallback)();
  /// Copied from the auxiliary vector and the environment, which lie where an
  /// overflow on the main stack ends up.
  uintptr_t ProgramHeaders, Vdso;
  const char *SearchPath;
  size_t StringsUsed;
  char Strings[3 * MaxPath];
  char ReportPath[MaxPath];

  /// Returns a terminated copy, or null if there is no room.
  const char *keepString(const char *String, size_t Length);
};

struct RuntimeMemory {
  Sealed<Settings> State;
  /// Untouched until a report. The sealed pages below serve as its guard.
  char ReportStack[256 * 1024];
};
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern RuntimeMemory Memory __attribute__((visibility("hidden")));

inline const Settings &settings() { return *Memory.State; }

} // namespace backstop

#endif // BACKSTOP_CORE_SETTINGS_H
