//===- Limits.cpp - Limits on address space -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These stand-ins for libc's functions are weak, in case the program has its
// own. The preloaded allocators have them too.
//
//===----------------------------------------------------------------------===//

#include "exe/Limits.h"
#include "os/glibc/Process.h"

using namespace backstop;

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) int prlimit(pid_t Pid,
                                                  libc::LimitResource Resource,
                                                  const rlimit *New,
                                                  rlimit *Old) noexcept {
  return changeLimit(Pid, Resource, New, Old);
}

BACKSTOP_EXPORT __attribute__((weak)) int
setrlimit(int Resource, const rlimit *New) noexcept {
  return changeLimit(0, Resource, New, nullptr);
}

BACKSTOP_EXPORT
__attribute__((weak, alias("prlimit"))) decltype(prlimit64) prlimit64;
BACKSTOP_EXPORT
__attribute__((weak, alias("setrlimit"))) decltype(setrlimit64) setrlimit64;

BACKSTOP_EXPORT __attribute__((weak)) int mlockall(int Flags) noexcept {
  return lockAllPages(Flags);
}
// NOLINTEND(readability-identifier-naming)
