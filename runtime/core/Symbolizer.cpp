//===- Symbolizer.cpp - Running llvm-symbolizer ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child that has called execve always signals its parent when it ends. So a
// go-between, which shares our memory but not our descriptors and never calls
// execve, starts the symbolizer, collects its output and reaps it.
//
//===----------------------------------------------------------------------===//

#include "core/Symbolizer.h"
#include "core/Print.h"
#include "core/Settings.h"
#include "os/Files.h"
#include "os/Process.h"
#include "os/Signals.h"

#include <signal.h>

namespace backstop {
namespace {
struct Job {
  const char *const *Argv;
  char *Output;
  size_t Size;
};
} // namespace

constexpr int ReadFd = 0, WriteFd = 1;
constexpr int TimeoutMilliseconds = 30000;

/// The environment is empty, since the program's may be corrupt, and could
/// preload libraries or send the symbolizer to the network.
static void tryToExecute(const char *Path, const char *const *Argv) {
  const char *Environment[] = {nullptr};
  os::execute(Path, Argv, Environment);
}

/// Skips relative entries. There is no search path under AT_SECURE.
static void searchAndExecute(const char *Name, const char *const *Argv) {
  for (const char *Entry = settings().SearchPath; Entry && *Entry;) {
    const char *End = findOrEnd(Entry, ':');
    char Path[MaxPath];
    if (*Entry == '/' &&
        format(Path, sizeof(Path), "%.*s/%s", int(End - Entry), Entry, Name))
      tryToExecute(Path, Argv);
    Entry = *End ? End + 1 : End;
  }
}

static void becomeSymbolizer(void *Argument) {
  const char *const *Argv = static_cast<Job *>(Argument)->Argv;
  const char *Choice = options().ExternalSymbolizerPath;
  os::close(ReadFd);
  if (stringsEqual(Choice, "auto")) {
    tryToExecute(BACKSTOP_LLVM_TOOLS_DIR "/llvm-symbolizer", Argv);
    searchAndExecute("llvm-symbolizer-22", Argv);
    searchAndExecute("llvm-symbolizer", Argv);
  } else if (*findOrEnd(Choice, '/')) {
    tryToExecute(Choice, Argv);
  } else {
    searchAndExecute(Choice, Argv);
  }
}

static void goBetween(void *Argument) {
  Job &Work = *static_cast<Job *>(Argument);
  os::closeAllFiles();
  int Pipe[2] = {};
  if (failed(os::createPipe(Pipe)) || Pipe[1] != WriteFd)
    return;
  long Child = os::runInChild(becomeSymbolizer, Argument);
  if (failed(Child))
    return;
  os::close(WriteFd);

  for (size_t Length = 0; Length + 1 < Work.Size &&
                          os::waitUntilReadable(ReadFd, TimeoutMilliseconds);) {
    long Count = os::read(ReadFd, Work.Output + Length, Work.Size - Length - 1);
    if (Count <= 0)
      break;
    Length += Count;
    Work.Output[Length] = '\0';
  }
  os::signalProcess(Child, SIGKILL);
  os::reapChild(Child);
}

void runSymbolizer(const char *const *Argv, char *Output, size_t Size) {
  *Output = '\0';
  if (!options().Symbolize || !*options().ExternalSymbolizerPath)
    return;
  Job Work = {Argv, Output, Size};
  long Child = os::runInChild(goBetween, &Work);
  if (!failed(Child))
    os::reapChild(Child);
  if (!*Output)
    warn("the symbolizer did not run (external_symbolizer_path=%s)",
         options().ExternalSymbolizerPath);
}

} // namespace backstop
