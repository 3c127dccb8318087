// sandbox CONDITION PROGRAM [ARGUMENT...] runs a program on what looks like a
// less helpful system.

#include "filter.h"

#include <asm/prctl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

static void refuse(unsigned Call, unsigned Error) {
  INSTALL_FILTER(SKIP_UNLESS(Call, 1), DECIDE(SECCOMP_RET_ERRNO | Error),
                 DECIDE(SECCOMP_RET_ALLOW));
}

// Refuses \p Call if its second argument, a size, is 4 GiB or more.
static void refuseHuge(unsigned Call) {
  INSTALL_FILTER(SKIP_UNLESS(Call, 3),
                 BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                          offsetof(struct seccomp_data, args[1]) + 4),
                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, 0),
                 DECIDE(SECCOMP_RET_ERRNO | ENOMEM), DECIDE(SECCOMP_RET_ALLOW));
}

// With no \p Error, the call succeeds and does nothing.
static void refuseSettingBase(unsigned Error) {
  INSTALL_FILTER(SKIP_UNLESS(SYS_arch_prctl, 3), LOAD(args[0]),
                 SKIP_UNLESS(ARCH_SET_GS, 1), DECIDE(SECCOMP_RET_ERRNO | Error),
                 DECIDE(SECCOMP_RET_ALLOW));
}

// Goes on in a child whose %gs base is cleared at each system call.
static void resetBaseAtEachCall(void) {
  pid_t Child = fork();
  if (!Child) {
    REQUIRE(!ptrace(PTRACE_TRACEME, 0, 0, 0));
    return;
  }
  int Status;
  while (waitpid(Child, &Status, 0) == Child && WIFSTOPPED(Status)) {
    long Signal = WSTOPSIG(Status) == SIGTRAP ? 0 : WSTOPSIG(Status);
    ptrace(PTRACE_POKEUSER, Child, offsetof(struct user, regs.gs_base), 0L);
    ptrace(PTRACE_SYSCALL, Child, 0L, Signal);
  }
  _exit(WIFEXITED(Status) ? WEXITSTATUS(Status) : 128 + WTERMSIG(Status));
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc > 2);
  if (is(Argv[1], "no-commit"))
    refuseHuge(SYS_mprotect);
  else if (is(Argv[1], "no-addresses"))
    refuseHuge(SYS_mmap);
  else if (is(Argv[1], "no-getrandom"))
    refuse(SYS_getrandom, ENOSYS);
  else if (is(Argv[1], "no-madvise"))
    refuse(SYS_madvise, EPERM);
  else if (is(Argv[1], "no-memfd"))
    refuse(SYS_memfd_create, EPERM);
  else if (is(Argv[1], "ignore-gs"))
    refuseSettingBase(0);
  else if (is(Argv[1], "refuse-gs"))
    refuseSettingBase(EPERM);
  else if (is(Argv[1], "reset-gs"))
    resetBaseAtEachCall();
  else
    return 2;
  execv(Argv[2], Argv + 2);
  return 2;
}
