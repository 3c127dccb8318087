// After start-up, threads need no system call that libc does not make itself.
//
// Without the FSGSBASE instructions they need arch_prctl.
// REQUIRES: fsgsbase
// RUN: %clang_plain -O2 %s -o %t && %hijacked %t
// RUN: %clang_shadowstack -O2 %s -o %t && %t | FileCheck %s
// RUN: %clang_shadowstack -O2 %s -static -o %t && %t | FileCheck %s
// CHECK: works
//
// A hijack is still stopped, if need be by the filter.
// RUN: not --crash env HIJACK=1 %t | FileCheck %s --implicit-check-not=HIJACKED

#include "Inputs/filter.h"

static void *nothing(void *Argument) { return Argument; }

int main(void) {
  runThread(nothing, NULL); // libc's own set-up, and a stack to reuse.
  INSTALL_FILTER(ALLOW(clone), ALLOW(clone3), ALLOW(set_robust_list),
                 ALLOW(rseq), ALLOW(rt_sigprocmask), ALLOW(futex),
                 ALLOW(madvise), ALLOW(write), ALLOW(exit), ALLOW(exit_group),
                 DECIDE(SECCOMP_RET_KILL_PROCESS));
  runThread(exerciseThread, NULL);
  return 0;
}
