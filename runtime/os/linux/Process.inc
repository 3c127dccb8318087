//===- Process.inc - Linux's definitions for os/Process.h -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/CPU.h"
#include "os/linux/Syscall.h"

#include <linux/prctl.h>
#include <sys/wait.h>

extern "C" long __backstop_run_in_child(void (*Body)(void *), void *Argument);

namespace backstop::os {

inline int processId() { return sys(SYS_getpid); }

inline bool mayShareMemoryWith(int Thread) {
  constexpr int Memory = 1; // KCMP_VM
  const long Order = sys(SYS_kcmp, sys(SYS_gettid), Thread, Memory, 0, 0);
  return Order <= 0 && Order != -ESRCH;
}

inline bool isEmulated() {
  // Linux looks at the advice first. The other two see that the range is empty.
  constexpr int InvalidAdvice = -1;
  return arch::runsOnValgrind() || !sys(SYS_madvise, 0, 0, InvalidAdvice);
}

inline bool hasCallFilter() { return sys(SYS_prctl, PR_GET_SECCOMP); }

inline void exitProcess(int Status) { sys(SYS_exit_group, Status); }

inline long execute(const char *Path, const char *const *Argv,
                    const char *const *Envp) {
  return sys(SYS_execve, Path, Argv, Envp);
}

inline long runInChild(void (*Body)(void *), void *Argument) {
  return __backstop_run_in_child(Body, Argument);
}

inline void reapChild(int Child) {
  sys(SYS_wait4, Child, nullptr, __WALL, nullptr);
}

inline long changeLimit(int Process, int Resource, const rlimit *New,
                        rlimit *Old) {
  return sys(SYS_prlimit64, Process, Resource, New, Old);
}

inline rlimit getLimit(int Resource, rlim_t Fallback) {
  rlimit Limit = {Fallback, Fallback};
  changeLimit(0, Resource, nullptr, &Limit);
  return Limit;
}

inline long getAffinity(void *Bits, size_t Size) {
  return sys(SYS_sched_getaffinity, 0, Size, Bits);
}

} // namespace backstop::os
