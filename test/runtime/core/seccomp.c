// Under a filter that allows little more than abort() needs, the headline still
// appears and the process still ends.

// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %run %t kill | FileCheck %s --check-prefixes=CHECK,KILL
// RUN: %run %t errno | FileCheck %s --check-prefixes=CHECK,ERRNO
// CHECK: ERROR: Backstop: return-address-mismatch on address
// CHECK-NEXT: expected 0x{{[0-9a-f]+}}, found 0x
// KILL-NEXT: KILLED BY SIGSYS
// ERRNO: #0 0x{{[0-9a-f]+}} ([executable]+0x
// ERRNO: #2 0x{{[0-9a-f]+}} ({{.*}}libc.so.6+0x
// ERRNO: ==ABORTING
// ERRNO-NEXT: EXITED WITH 134

// A setting that cannot be sealed is an error.
// RUN: %run %t set errno | FileCheck %s --check-prefix=SEAL
// SEAL: ERROR: Backstop: cannot-seal: mprotect of the runtime's settings failed: operation not permitted
// SEAL-NEXT: HINT: allow mprotect
// SEAL: EXITED WITH 134

#include "hijack.h"

#include <backstop/backstop.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ALLOW(Number)                                                          \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Number, 0, 1),                           \
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

int main(int Argc, char **Argv) {
  unsigned Refusal = strcmp(Argv[Argc - 1], "kill") ? SECCOMP_RET_ERRNO | EPERM
                                                    : SECCOMP_RET_KILL_PROCESS;
  struct sock_filter Rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                ALLOW(SYS_write),
                                ALLOW(SYS_getpid),
                                ALLOW(SYS_gettid),
                                ALLOW(SYS_rt_sigprocmask),
                                ALLOW(SYS_exit_group),
                                BPF_STMT(BPF_RET | BPF_K, Refusal)};
  struct sock_fprog Filter = {sizeof(Rules) / sizeof(*Rules), Rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter))
    return 1;
  if (Argc > 2)
    __backstop_set_violation_handler(NULL);
  hijack();
  return 0;
}
