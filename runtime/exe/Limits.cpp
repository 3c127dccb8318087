//===- Limits.cpp - Limits on address space -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror and the allocators keep addresses mapped that hold nothing, and a
// limit counts them. These stand-ins for libc's functions tell them when the
// program sets one. They are weak, in case the program has its own. The
// preloaded allocators have them too.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Process.h"
#include "os/glibc/Process.h"

using namespace backstop;

static void runBefore() {
  for (auto *Run : hook::AddressSpaceWanted)
    Run();
}

static void runAfter(rlim_t Limit) {
  for (auto *Run : hook::AddressSpaceLimited)
    Run(Limit);
}

static int changeLimit(pid_t Pid, int Resource, const rlimit *New,
                       rlimit *Old) {
  rlimit Wanted;
  const bool LimitsAddresses =
      Resource == RLIMIT_AS && New && (!Pid || Pid == os::processId()) &&
      peek(uintptr_t(New), Wanted) && Wanted.rlim_cur != RLIM_INFINITY;
  if (LimitsAddresses)
    runBefore();
  const long Error = os::changeLimit(Pid, Resource, New, Old);
  if (LimitsAddresses && !Error)
    runAfter(Wanted.rlim_cur);
  return setErrno(Error);
}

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
  if (Flags & MCL_CURRENT)
    runBefore();
  long Error = os::lockAllPages(Flags);
  if (Error == -ENOMEM) {
    runAfter(os::getLimit(RLIMIT_MEMLOCK).rlim_cur);
    Error = os::lockAllPages(Flags);
  }
  return setErrno(Error);
}
// NOLINTEND(readability-identifier-naming)
