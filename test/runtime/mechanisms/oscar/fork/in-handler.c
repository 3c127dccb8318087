// A signal handler forks after each system call of the allocator's, and the
// child returns into the allocator. Both then have a whole heap of their own, in
// which freed objects fault.
//
// REQUIRES: can-trace
// RUN: %link
// RUN: %linked %t | FileCheck %s
// RUN: %linked:heap_guard_markers=0 %t | FileCheck %s
//
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <backstop/pool.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum { Count = 12, ParentsByte = 1, ChildsByte = 2 };

static Object All[Count];
static Object Lent;
static int IsReclaimed;
static size_t Made, Freed;
static volatile sig_atomic_t IsChild, Forks;

static void onSignal(int Signal) {
  pid_t Child = fork();
  Forks += Signal == SIGUSR1;
  if (Child == 0)
    IsChild = 1;
  else
    awaitSuccess(Child);
}

static void finishIfChild(void) {
  if (!IsChild)
    return;
  if (IsReclaimed)
    REQUIRE(faults(Lent.Start));
  else
    verify(Lent);
  for (size_t I = 0; I < Freed; ++I)
    REQUIRE(faults(All[I].Start));
  for (size_t I = Freed; I < Made; ++I) {
    verify(All[I]);
    memset(All[I].Start, ChildsByte, All[I].Size);
  }
  _exit(0);
}

static void runTraced(void) {
  struct backstop_pool *Pool = __backstop_pool_create(MIB);
  void *Chunk = memset(__backstop_pool_memory(Pool), ParentsByte, MIB);
  Lent = (Object){__backstop_pool_lend(Pool, Chunk, MIB), MIB, ParentsByte};
  struct sigaction Action = {.sa_handler = onSignal};
  REQUIRE(sigaction(SIGUSR1, &Action, NULL) == 0);
  REQUIRE(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 && raise(SIGSTOP) == 0);
  finishIfChild();
  while (Made < Count) {
    Object New = {NULL, Sizes[Made % SizeCount], ParentsByte};
    REQUIRE((New.Start = malloc(New.Size)) && *New.Start != ChildsByte);
    memset(New.Start, New.Byte, New.Size);
    All[Made++] = New;
    finishIfChild();
  }
  while (Freed < Count) {
    destroy(All[Freed++]);
    finishIfChild();
  }
  __backstop_pool_reclaim(Pool, Lent.Start);
  IsReclaimed = 1;
  finishIfChild();
  _exit(!Forks);
}

int main(void) {
  const pid_t Traced = fork();
  if (Traced == 0)
    runTraced();
  REQUIRE(WIFSTOPPED(awaitStatus(Traced)));
  REQUIRE(ptrace(PTRACE_SETOPTIONS, Traced, 0,
                 PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL) == 0);
  int Status, IsInCall = 0, IsInHandler = 0;
  for (long Signal = 0;;) {
    REQUIRE(ptrace(PTRACE_SYSCALL, Traced, 0, Signal) == 0);
    if (!WIFSTOPPED(Status = awaitStatus(Traced)))
      return Status != 0;
    if ((Signal = WSTOPSIG(Status)) != (SIGTRAP | 0x80)) {
      IsInHandler |= Signal == SIGUSR1;
      continue;
    }
    Signal = 0;
    if ((IsInCall = !IsInCall))
      continue;
    struct user_regs_struct Registers;
    REQUIRE(ptrace(PTRACE_GETREGS, Traced, 0, &Registers) == 0);
    // The return from a handler leaves no call's number behind.
    if ((long)Registers.orig_rax == -1)
      IsInHandler = 0;
    else if (!IsInHandler)
      kill(Traced, SIGUSR1);
  }
}
