//===- Settings.h - The core's sealed state ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The settings decide what a report does. A violation means that memory is
// corrupt, so none of them may be writable by then. Only the core includes this
// file; other layers use Options.h and Hooks.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SETTINGS_H
#define BACKSTOP_CORE_SETTINGS_H

#include "backstop/backstop.h"
#include "core/Hooks.h"
#include "core/Options.h"
#include "core/Sealed.h"
#include "os/Signals.h"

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
  DeferredSeals Seals;
  HookTable Hooks;
  size_t StringsUsed;
  char Strings[3 * MaxPath];
  char ReportPath[MaxPath];

  /// Returns a terminated copy, or null if there is no room.
  const char *keepString(const char *String, size_t Length);
};

struct RuntimeMemory {
  Sealed<Settings> State;
  /// Reports run on this stack, which is untouched until then. The sealed pages
  /// below serve as its guard.
  char ReportStack[256 * 1024];
};
/// Only exported functions may touch this; see Shared.h.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern RuntimeMemory Memory __attribute__((visibility("hidden")));

const Settings &settings() BACKSTOP_SHARED(settings);

/// While one exists, the calling thread alone may write this copy's settings.
/// They are sealed again afterwards.
class SettingsUpdate {
public:
  SettingsUpdate();
  ~SettingsUpdate();
  Settings *operator->() const { return State; }

private:
  SignalSet Mask;
  Settings *State;
};

} // namespace backstop

/// Holds the options that flags of the link stand for, if there are any. Every
/// other source of options overrides them.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): this is a declaration.
BACKSTOP_EXPORT const char __backstop_linked_options_v1[];

#endif // BACKSTOP_CORE_SETTINGS_H
