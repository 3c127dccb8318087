// A program recovers from running out of stack, on the main thread and on
// another. The fault is the usual one, next to the stack pointer.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s

#define _GNU_SOURCE
#include "Inputs/nest.h"

#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { StackLimit = 512 * 1024 };

static sigjmp_buf Recovery;

static int isNear(const siginfo_t *Info, const ucontext_t *State,
                  int Register) {
  return labs((long)Info->si_addr - (long)State->uc_mcontext.gregs[Register]) <
         4096;
}

SUBJECT static void checkFault(const siginfo_t *Info, const ucontext_t *State) {
  int IsNear = isNear(Info, State, REG_RSP);
#ifdef __SANITIZE_SPLITSTACK__
  IsNear |= isNear(Info, State, REG_R14);
#endif
  REQUIRE(IsNear);
  ATTACK_FROM_CALLEE();
}

static void onFault(int Signal, siginfo_t *Info, void *State) {
  checkFault(Info, State);
  siglongjmp(Recovery, Signal);
}

SUBJECT static int overflow(void) {
  if (!sigsetjmp(Recovery, 1))
    return nest(LONG_MAX, NULL) < 0;
  ATTACK();
  return 1;
}

static void *overflowRepeatedly(void *Name) {
  static char Alternate[64 * 1024];
  stack_t Setting = {.ss_sp = Alternate, .ss_size = sizeof(Alternate)};
  REQUIRE(sigaltstack(&Setting, NULL) == 0);
  int Recoveries = overflow() + overflow() + overflow();
  printf("%s: %d, then %ld\n", (char *)Name, Recoveries, nest(1000, NULL));
  return NULL;
}

SUBJECT static void *threadBody(void *Name) {
  overflowRepeatedly(Name);
  ATTACK();
  return NULL;
}

int main(void) {
  struct rlimit Limit = {StackLimit, StackLimit};
  REQUIRE(setrlimit(RLIMIT_STACK, &Limit) == 0);
  struct sigaction Action = {.sa_sigaction = onFault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};
  REQUIRE(sigaction(SIGSEGV, &Action, NULL) == 0);
  overflowRepeatedly("main");
  // CHECK: main: 3, then 1000

  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  REQUIRE(pthread_attr_setstacksize(&Attributes, StackLimit) == 0);
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, &Attributes, threadBody, "thread") == 0);
  REQUIRE(pthread_join(Thread, NULL) == 0);
  // CHECK-NEXT: thread: 3, then 1000
  return 0;
}
