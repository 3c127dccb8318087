//===- Executable.cpp - What every protected executable has ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the runtime before any constructor, and stands in for the system call
// wrappers that would harm the mirror. Definitions are weak, so a program's own
// take their place.
//
//===----------------------------------------------------------------------===//

#include "os/Error.h"
#include "os/glibc/Process.h"
#include "services/mirror/Module.h"

#include <sys/resource.h>

using namespace backstop;

const bool backstop::IsExecutable = true;

// The members of libbackstop-module.a that each mechanism pulls in override
// these.
__attribute__((weak)) extern const bool backstop::HasParallelCode = false;
__attribute__((weak)) extern const bool backstop::HasTraditionalCode = false;
__attribute__((weak)) void
backstop::__backstop_shadowstack_require_provisional() {}
__attribute__((weak)) void
backstop::__backstop_shadowstack_prepare_executable() {}
__attribute__((weak)) void backstop::startSplitStackExecutable(char **,
                                                               char **) {}

/// The objects decide, not the flags of the link. An executable with no
/// protected code of its own gets the mirror, for its libraries' sake.
void backstop::startExecutable(char **Envp) {
  if (HasTraditionalCode && !HasParallelCode)
    __backstop_shadowstack_traditional_v1.Start(Envp);
  else
    __backstop_shadowstack_start(Envp);
}

static void preinit(int, char **Argv, char **Envp) {
  startSplitStackExecutable(Argv, Envp);
  startExecutable(Envp);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;

static int setErrno(long Result) {
  if (!failed(Result))
    return Result;
  errno = -Result;
  return -1;
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) int mlockall(int Flags) {
  return setErrno(__backstop_shadowstack_mlockall(Flags));
}

BACKSTOP_EXPORT __attribute__((weak)) int arch_prctl(int Code,
                                                     uintptr_t Address) {
  return setErrno(__backstop_shadowstack_arch_prctl(Code, Address));
}

BACKSTOP_EXPORT __attribute__((weak)) int prlimit(pid_t Pid,
                                                  libc::LimitResource Resource,
                                                  const rlimit *New,
                                                  rlimit *Old) noexcept {
  return setErrno(__backstop_shadowstack_prlimit(Pid, Resource, New, Old));
}

BACKSTOP_EXPORT __attribute__((weak)) int
setrlimit(int Resource, const rlimit *New) noexcept {
  return setErrno(__backstop_shadowstack_prlimit(0, Resource, New, nullptr));
}

BACKSTOP_EXPORT
__attribute__((weak, alias("prlimit"))) decltype(prlimit64) prlimit64;
BACKSTOP_EXPORT
__attribute__((weak, alias("setrlimit"))) decltype(setrlimit64) setrlimit64;
// NOLINTEND(readability-identifier-naming)
