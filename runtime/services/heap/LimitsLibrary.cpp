//===- LimitsLibrary.cpp - Noticing a limit on addresses ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator keeps addresses mapped that hold no object, and a limit counts
// them. These stand-ins of the shared library tell it when the program sets
// one. An executable that the driver has linked has its own.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/glibc/Process.h"

#include <errno.h>

using namespace backstop;

static int toLibcResult(long Result) {
  if (!failed(Result))
    return 0;
  errno = -Result;
  return -1;
}

static void announce(int Resource) {
  if (const rlim_t Limit = os::getLimit(Resource).rlim_cur;
      Limit != RLIM_INFINITY)
    for (auto *Run : hook::AddressSpaceLimited)
      Run(Limit);
}

static int changeLimit(int Process, int Resource, const rlimit *New,
                       rlimit *Old) {
  const long Result = os::changeLimit(Process, Resource, New, Old);
  if (!failed(Result) && New && Resource == RLIMIT_AS)
    announce(RLIMIT_AS);
  return toLibcResult(Result);
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT int prlimit(pid_t Process, libc::LimitResource Resource,
                            const rlimit *New, rlimit *Old) noexcept {
  return changeLimit(Process, Resource, New, Old);
}

BACKSTOP_EXPORT int setrlimit(int Resource, const rlimit *New) noexcept {
  return changeLimit(0, Resource, New, nullptr);
}

BACKSTOP_EXPORT __attribute__((alias("prlimit"))) decltype(prlimit64) prlimit64;
BACKSTOP_EXPORT
__attribute__((alias("setrlimit"))) decltype(setrlimit64) setrlimit64;

BACKSTOP_EXPORT int mlockall(int Flags) noexcept {
  long Result = os::lockAllPages(Flags);
  if (Result == -ENOMEM) {
    announce(RLIMIT_MEMLOCK);
    Result = os::lockAllPages(Flags);
  }
  return toLibcResult(Result);
}
// NOLINTEND(readability-identifier-naming)
