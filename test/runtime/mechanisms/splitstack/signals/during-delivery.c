// A second signal arrives at each instruction of the first one's delivery, from
// the kernel's entry to rt_sigreturn. A tracer counts the steps and sends it.
//
// REQUIRES: gdb-python
// DEFINE: %{run} = %t && %t alternate && %t bare && %t alternate bare
// RUN: %clang_splitstack -O2 %isolate -fPIC -shared -mno-red-zone %S/Inputs/victims.c -o %t.so
// RUN: %clang_plain -O2 %s %t.so -o %t && %{run}
// RUN: %clang_splitstack -O2 %isolate %s %t.so -o %t && %{run}

#include "Inputs/signals.h"

#include <sys/ptrace.h>
#include <sys/user.h>

long stopSplit(void);

static volatile long First, Second;
static char Alternate[1 << 16];
static int Flags;

static int isBlocked(int Signal) {
  sigset_t Mask;
  pthread_sigmask(SIG_BLOCK, NULL, &Mask);
  return sigismember(&Mask, Signal);
}

static void onFirst(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(Signal == SIGHUP && Info->si_signo == SIGHUP);
  REQUIRE(isWithin(Context, Alternate, sizeof(Alternate)) == !!Flags);
  First += nest(1, NULL);
}

static void onSecond(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(Signal == SIGUSR2 && Info->si_signo == SIGUSR2);
  REQUIRE(isBlocked(SIGUSR2) && !isBlocked(SIGUSR1));
  Second += nest(8, NULL) == 8;
}

static void runChild(int IsBare) {
  REQUIRE(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
  stack_t Stack = {Alternate, Flags ? 0 : SS_DISABLE, sizeof(Alternate)};
  handle(SIGHUP, onFirst, Flags | SA_NODEFER);
  handle(SIGUSR2, onSecond, 0);
  REQUIRE(!sigaltstack(&Stack, NULL));
  for (long Round = 1;; ++Round) {
    if (IsBare)
      setStackDirectly(&Stack, NULL);
    REQUIRE(stopSplit() == 1);
    REQUIRE(First == Round && Second == Round && !isBlocked(SIGUSR2));
  }
}

static pid_t Child;

// Resumes the child, and gives the signal that stops it next.
static int resume(int How, long Signal) {
  int Status;
  REQUIRE(!ptrace(How, Child, NULL, (void *)Signal));
  REQUIRE(waitpid(Child, &Status, 0) == Child && WIFSTOPPED(Status));
  return WSTOPSIG(Status);
}

static struct user_regs_struct registers(void) {
  struct user_regs_struct Result;
  REQUIRE(!ptrace(PTRACE_GETREGS, Child, NULL, &Result));
  return Result;
}

// Takes one step, or runs through a stretch in which all signals are blocked.
// Returns whether the delivery goes on.
static int step(void) {
  enum { Syscall = 0x050f };
  struct user_regs_struct Now = registers();
  if ((uint16_t)ptrace(PTRACE_PEEKTEXT, Child, (void *)Now.rip, NULL) !=
      Syscall)
    return resume(PTRACE_SINGLESTEP, 0);
  uint64_t Mask;
  do {
    resume(PTRACE_SYSCALL, 0);
    if (registers().orig_rax == SYS_rt_sigreturn)
      return 0;
    resume(PTRACE_SYSCALL, 0);
    REQUIRE(!ptrace(PTRACE_GETSIGMASK, Child, (void *)sizeof(Mask), &Mask));
  } while (Mask & 1 << (SIGUSR1 - 1));
  return 1;
}

int main(int Argc, char **Argv) {
  Flags = Argc > 1 && is(Argv[1], "alternate") ? SA_ONSTACK : 0;
  if (!(Child = fork()))
    runChild(is(Argv[Argc - 1], "bare"));
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child && WIFSTOPPED(Status));
  REQUIRE(!ptrace(PTRACE_SETOPTIONS, Child, NULL, (void *)PTRACE_O_EXITKILL));

  // A round starts at the breakpoint, whose signal the first one replaces.
  int Steps = 0;
  for (int GoesOn = 1; GoesOn; ++Steps) {
    resume(PTRACE_SINGLESTEP, SIGHUP);
    for (int Taken = 0; GoesOn && Taken < Steps; ++Taken)
      GoesOn = step();
    REQUIRE(!kill(Child, SIGUSR2));
    REQUIRE(resume(PTRACE_CONT, 0) == SIGUSR2);
    REQUIRE(resume(PTRACE_CONT, SIGUSR2) == SIGTRAP);
  }
  REQUIRE(Steps > 80);
  return 0;
}
