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

#include "core/StartUp.h"
#include "os/Error.h"
#include "os/glibc/Process.h"
#include "services/mirror/Module.h"

#include <sys/resource.h>

using namespace backstop;

const bool backstop::IsExecutable = true;

/// FirstResolver.S and StaticStart.S call this, before relocation.
extern "C" __attribute__((zero_call_used_regs("all-gpr"))) void
__backstop_mirror_prepare_executable() {
  runStage(Stage::BeforeResolvers, nullptr, nullptr);
}

BACKSTOP_START_UP_STEP(Threads, startMirrorByDefault) {
  __backstop_mirror_start_by_default_v1(Envp);
}

static int setErrno(long Result) {
  if (!failed(Result))
    return Result;
  errno = -Result;
  return -1;
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) int mlockall(int Flags) {
  return setErrno(__backstop_mirror_mlockall_v1(Flags));
}

BACKSTOP_EXPORT __attribute__((weak)) int arch_prctl(int Code,
                                                     uintptr_t Address) {
  return setErrno(__backstop_mirror_arch_prctl_v1(Code, Address));
}

BACKSTOP_EXPORT __attribute__((weak)) int prlimit(pid_t Pid,
                                                  libc::LimitResource Resource,
                                                  const rlimit *New,
                                                  rlimit *Old) noexcept {
  return setErrno(__backstop_mirror_prlimit_v1(Pid, Resource, New, Old));
}

BACKSTOP_EXPORT __attribute__((weak)) int
setrlimit(int Resource, const rlimit *New) noexcept {
  return setErrno(__backstop_mirror_prlimit_v1(0, Resource, New, nullptr));
}

BACKSTOP_EXPORT
__attribute__((weak, alias("prlimit"))) decltype(prlimit64) prlimit64;
BACKSTOP_EXPORT
__attribute__((weak, alias("setrlimit"))) decltype(setrlimit64) setrlimit64;
// NOLINTEND(readability-identifier-naming)
