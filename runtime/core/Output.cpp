//===- Output.cpp - Where messages go -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A log file is opened for each write. That keeps no descriptor for the
// program to trip over or close, and gives a forked child its own file.
//
//===----------------------------------------------------------------------===//

#include "core/Output.h"
#include "core/Print.h"
#include "core/Sanitizers.h"
#include "os/Files.h"
#include "os/Process.h"
#include "os/Signals.h"

#include <signal.h>

namespace backstop {

constexpr int StdoutFd = 1, StderrFd = 2;
enum { ToLogFile = -1, ToSanitizer = -2 };

static const char *logPath() {
  return *settings().ReportPath ? settings().ReportPath : options().LogPath;
}

/// A descriptor, ToLogFile or ToSanitizer.
static int destination() {
  if (settings().HasReportFd)
    return settings().ReportFd < 0 ? StderrFd : settings().ReportFd;
  const char *Path = logPath();
  if (!Path || !*Path || stringsEqual(Path, "stderr"))
    return __sanitizer::RawWrite ? int(ToSanitizer) : StderrFd;
  return stringsEqual(Path, "stdout") ? StdoutFd : int(ToLogFile);
}

bool getLogFile(char (&Path)[MaxPath]) {
  return destination() == ToLogFile &&
         format(Path, MaxPath, "%s.%d", logPath(), os::processId());
}

bool useColor() {
  if (!stringsEqual(options().Color, "auto"))
    return stringsEqual(options().Color, "always");
  return destination() >= 0 && os::isTerminal(destination());
}

/// Returns zero or an error.
static long writeAll(int Fd, const char *Text) {
  while (*Text) {
    long Count = os::write(Fd, Text, stringLength(Text));
    if (Count == -EINTR ||
        (Count == -EAGAIN && os::waitUntilWritable(Fd, 1000)))
      continue;
    // A failed write raises a signal, which is blocked now and would come
    // later.
    if (Count == -EPIPE || Count == -EFBIG)
      os::takePendingSignal(signalBit(Count == -EPIPE ? SIGPIPE : SIGXFSZ));
    if (Count <= 0)
      return Count;
    Text += Count;
  }
  return 0;
}

/// Out of line, so that only users of a log file need the stack for its name.
__attribute__((noinline)) static void writeToLogFile(const char *Text) {
  char Path[MaxPath];
  getLogFile(Path);
  // Reports hold addresses, and the name is easy to guess.
  long Fd = os::open(Path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600);
  long Result = Fd;
  if (!failed(Fd)) {
    Result = writeAll(Fd, Text);
    os::close(Fd);
  }
  if (!failed(Result))
    return;

  static bool Warned;
  if (!__atomic_exchange_n(&Warned, true, __ATOMIC_RELAXED)) {
    long Pid = os::processId();
    formatMessage(Path, sizeof(Path),
                  "==%ld==WARNING: Backstop: cannot write to '%s.%ld': %s\n",
                  Pid, logPath(), Pid, describeError(Result));
    writeAll(StderrFd, Path);
  }
  writeAll(StderrFd, Text);
}

static void writeToDestination(const char *Text) {
  int Fd = destination();
  if (Fd == ToSanitizer)
    __sanitizer::RawWrite(Text);
  else if (Fd == ToLogFile)
    writeToLogFile(Text);
  else if (failed(writeAll(Fd, Text)) && Fd != StderrFd)
    writeAll(StderrFd, Text);
}

void writeOutput(const char *Text) {
  writeToDestination(Text);
  if (__sanitizer_on_print)
    __sanitizer_on_print(Text);
}

void writeSummary(const char *Line) {
  if (!__sanitizer_report_error_summary)
    return print("%s\n", Line);
  // A sanitizer's default for the hook prints to that sanitizer's destination.
  if (__sanitizer::RawWrite && destination() != ToSanitizer) {
    writeToDestination(Line);
    writeToDestination("\n");
  }
  __sanitizer_report_error_summary(Line);
}

} // namespace backstop
