// sandbox CONDITION PROGRAM [ARGUMENT...] runs a program on what looks like a
// less helpful system.

#include "../../shadowstack/Inputs/filter.h"

#include <sys/mman.h>

static void forbid(unsigned Call, unsigned Action) {
  INSTALL_FILTER(SKIP_UNLESS(Call, 1), DECIDE(Action),
                 DECIDE(SECCOMP_RET_ALLOW));
}

// With no \p Error, the call succeeds and does nothing.
static void refuseExecuteOnly(unsigned Error) {
  INSTALL_FILTER(SKIP_UNLESS(SYS_mprotect, 3), LOAD(args[2]),
                 SKIP_UNLESS(PROT_EXEC, 1), DECIDE(SECCOMP_RET_ERRNO | Error),
                 DECIDE(SECCOMP_RET_ALLOW));
}

// systemd's @system-service does this.
static void killKeyCalls(void) {
  forbid(SYS_pkey_alloc, SECCOMP_RET_KILL_PROCESS);
  forbid(SYS_pkey_mprotect, SECCOMP_RET_KILL_PROCESS);
  forbid(SYS_pkey_free, SECCOMP_RET_KILL_PROCESS);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc > 2);
  if (is(Argv[1], "no-keys"))
    refuseExecuteOnly(0);
  else if (is(Argv[1], "refuse-protect"))
    refuseExecuteOnly(EPERM);
  else if (is(Argv[1], "kill-key-calls"))
    killKeyCalls();
  else if (is(Argv[1], "no-execve"))
    forbid(SYS_execve, SECCOMP_RET_ERRNO | EPERM);
  else
    return 2;
  syscall(SYS_execveat, -1, Argv[2], Argv + 2, __environ, 0);
  return 2;
}
