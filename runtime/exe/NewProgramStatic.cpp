//===- NewProgramStatic.cpp - A static executable starts a program --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Within a static libc, the ways to start a program lead to these functions.
// The driver wraps them.
//
//===----------------------------------------------------------------------===//

#include "core/NewProgram.h"
#include "core/Wrapper.h"
#include "os/CallNumbers.h"
#include "os/Error.h"

using namespace backstop;

using Strings = char *const *;

extern "C" {
BACKSTOP_WRAPPER(int, execve, const char *Path, Strings Argv, Strings Envp) {
  const RevealedSignals Inherited;
  return __real_execve(Path, Argv, Envp);
}

BACKSTOP_WRAPPER(int, __execve, const char *Path, Strings Argv, Strings Envp) {
  const RevealedSignals Inherited;
  return __real___execve(Path, Argv, Envp);
}

BACKSTOP_WRAPPER(int, fexecve, int Fd, Strings Argv, Strings Envp) {
  const RevealedSignals Inherited;
  return __real_fexecve(Fd, Argv, Envp);
}

/// posix_spawn, system and popen lead here. Their child resets every signal
/// that has a handler before it comes to execve.
BACKSTOP_WRAPPER(int, __spawni, int *Child, const char *Path,
                 const void *Actions, const void *Attributes, Strings Argv,
                 Strings Envp, int Flags) {
  const RevealedSignals Inherited;
  return __real___spawni(Child, Path, Actions, Attributes, Argv, Envp, Flags);
}

/// libc has this function only from version 2.34.
__attribute__((weak)) int __wrap_execveat(int Fd, const char *Path,
                                          Strings Argv, Strings Envp,
                                          int Flags) {
  const RevealedSignals Inherited;
  return setErrno(os::callAsAsked(long(os::Call::Execveat), Fd, long(Path),
                                  long(Argv), long(Envp), Flags));
}
}
