// sandbox CONDITION PROGRAM [ARGUMENT...] runs a program on what looks like a
// less helpful system.

#include "../../shadowstack/Inputs/filter.h"

// With no \p Error, the call succeeds and does nothing.
static void refuse(unsigned Call, unsigned Error) {
  INSTALL_FILTER(SKIP_UNLESS(Call, 1), DECIDE(SECCOMP_RET_ERRNO | Error),
                 DECIDE(SECCOMP_RET_ALLOW));
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc > 2);
  if (is(Argv[1], "no-keys"))
    refuse(SYS_pkey_alloc, ENOSPC);
  else if (is(Argv[1], "refuse-protect"))
    refuse(SYS_pkey_mprotect, EPERM);
  else if (is(Argv[1], "ignore-protect"))
    refuse(SYS_pkey_mprotect, 0);
  else if (is(Argv[1], "no-execve"))
    refuse(SYS_execve, EPERM);
  else
    return 2;
  syscall(SYS_execveat, -1, Argv[2], Argv + 2, __environ, 0);
  return 2;
}
