//===- Limits.h - Limits on address space -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These functions do the work of libc's, and tell the mirror and the allocators
// when the program sets a limit.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_EXE_LIMITS_H
#define BACKSTOP_EXE_LIMITS_H

#include "core/AddressLimit.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Process.h"

namespace backstop {

inline int changeLimit(pid_t Pid, int Resource, const rlimit *New,
                       rlimit *Old) {
  rlimit Wanted;
  const bool LimitsAddresses =
      Resource == RLIMIT_AS && New && (!Pid || Pid == os::processId()) &&
      peek(uintptr_t(New), Wanted) && Wanted.rlim_cur != RLIM_INFINITY;
  if (LimitsAddresses)
    announceLimit();
  const long Error = os::changeLimit(Pid, Resource, New, Old);
  if (LimitsAddresses && !Error)
    applyLimit(Wanted.rlim_cur);
  return setErrno(Error);
}

inline int lockAllPages(int Flags) {
  if (Flags & MCL_CURRENT)
    announceLimit();
  long Error = os::lockAllPages(Flags);
  if (Error == -ENOMEM) {
    applyLimit(os::getLimit(RLIMIT_MEMLOCK).rlim_cur);
    Error = os::lockAllPages(Flags);
  }
  return setErrno(Error);
}

} // namespace backstop

#endif // BACKSTOP_EXE_LIMITS_H
