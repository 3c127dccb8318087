//===- Settings.cpp - Start-up and the public setters ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All the code that writes the sealed settings. The sanitizer functions are
// weak, so that they yield to a sanitizer's runtime; Sanitizers.h says how the
// values are reached then.
//
//===----------------------------------------------------------------------===//

#include "core/Settings.h"
#include "core/OptionParser.h"
#include "core/Output.h"
#include "core/Print.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Process.h"

#include <sys/auxv.h>

#pragma weak __backstop_default_options
#pragma weak __backstop_linked_options_v1

namespace backstop {

BACKSTOP_SEALED_AT_START_UP RuntimeMemory Memory;

const Settings &settings() { return *Memory.State; }

const Options &options() { return settings().Values; }

bool isReadingOptions() { return settings().IsReadingOptions; }

bool isSecureExecution() {
  return settings().Started ? settings().Secure : getauxval(AT_SECURE);
}

bool hasViolationHandler() { return settings().Handler; }

uintptr_t vdsoAddress() { return settings().Vdso; }

const char *Settings::keepString(const char *String, size_t Length) {
  if (Length >= sizeof(Strings) - StringsUsed)
    return nullptr;
  char *Copy = Strings + StringsUsed;
  copyBytes(Copy, String, Length);
  StringsUsed += Length + 1;
  return Copy;
}

static const char *findVariable(char **Envp, const char *NameAndEquals) {
  for (; Envp && *Envp; ++Envp)
    if (const char *Value = skipPrefix(*Envp, NameAndEquals))
      return Value;
  return nullptr;
}

static void readEnvironment(Settings &State, char **Envp) {
  if (const char *Text = findVariable(Envp, "BACKSTOP_OPTIONS="))
    parseOptions(State, Text, "BACKSTOP_OPTIONS");
  if (const char *Path = findVariable(Envp, "PATH="))
    State.SearchPath = State.keepString(Path, stringLength(Path));
}

/// A program that a privileged one starts may have its privileges without
/// AT_SECURE, and must not obey the user's options either.
static void blankOptions(char **Envp) {
  static char Blank[] = "BACKSTOP_OPTIONS=";
  for (; Envp && *Envp; ++Envp)
    if (skipPrefix(*Envp, Blank))
      *Envp = Blank;
}

void initCommon(char **Envp) {
  if (Memory.State->Started)
    return;
  Settings &State = Memory.State.unseal();
  State.Secure = isSecureExecution();
  State.Started = State.IsReadingOptions = true;
  setDefaultOptions(State);
  // getauxval sets errno for an entry that is missing.
  int Error = errno;
  State.ProgramHeaders = getauxval(AT_PHDR);
  State.Vdso = getauxval(AT_SYSINFO_EHDR);
  errno = Error;

  if (const char *Text = ifRelocated(&*__backstop_linked_options_v1))
    parseOptions(State, Text, "the link's flags");
  if (__backstop_default_options) {
    // The program's code may start threads.
    applySeals();
    const char *Text = __backstop_default_options();
    // That function may have called a setter, which seals the settings.
    parseOptions(Memory.State.unseal(), Text ? Text : "",
                 "__backstop_default_options()");
  }
  if (!Envp)
    Envp = libc::environment();
  if (State.Secure)
    blankOptions(Envp);
  else
    readEnvironment(State, Envp);
  State.IsReadingOptions = false;
  Memory.State.seal();
  if (options().Help)
    printOptions();
}

BACKSTOP_ALWAYS_WRITTEN static Lock Writer;

SettingsUpdate::SettingsUpdate() : Mask(os::setSignalMask(AllSignals)) {
  while (Writer.acquire(ThreadId::current()) == Lock::TimedOut)
    continue;
  State = &Memory.State.unseal();
}

SettingsUpdate::~SettingsUpdate() {
  Memory.State.seal();
  Writer.release();
  os::setSignalMask(Mask);
}

} // namespace backstop

using namespace backstop;

/// The program's callbacks may be protected code, and run with signals blocked.
/// So no fault can tell a mechanism of the stack that they run on.
static void noteReportStack() {
  __backstop_note_stack(Memory.ReportStack, sizeof(Memory.ReportStack));
}

BACKSTOP_EXPORT backstop_violation_handler
__backstop_set_violation_handler(backstop_violation_handler Handler) {
  noteReportStack();
  SettingsUpdate State;
  const backstop_violation_handler Previous = State->Handler;
  State->Handler = Handler;
  return Previous;
}

BACKSTOP_EXPORT __attribute__((weak)) void
__sanitizer_set_death_callback(void (*Callback)()) {
  noteReportStack();
  SettingsUpdate()->DeathCallback = Callback;
}

BACKSTOP_EXPORT __attribute__((weak)) void __sanitizer_set_report_fd(void *Fd) {
  SettingsUpdate State;
  State->ReportFd = int(intptr_t(Fd));
  State->HasReportFd = true;
}

BACKSTOP_EXPORT __attribute__((weak)) void
__sanitizer_set_report_path(const char *Path) {
  if (!Path || !*Path)
    Path = "stderr";
  if (stringLength(Path) > MaxLogPath)
    fatal("bad-option", "__sanitizer_set_report_path: the path is too long");
  SettingsUpdate State;
  copyBytes(State->ReportPath, Path, stringLength(Path) + 1);
  State->HasReportFd = false;
}

BACKSTOP_EXPORT __attribute__((weak)) const char *
__sanitizer_get_report_path() {
  BACKSTOP_SPARSE_TABLE static char Path[MaxPath];
  return getLogFile(Path) ? Path : nullptr;
}
