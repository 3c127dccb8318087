// The handlers of a host that knows nothing of Backstop run on the stacks where
// they would without it, whenever and however they were set.
//
// RUN: %clang_splitstack -O2 %isolate -mno-red-zone -fPIC -shared %S/Inputs/victims.c -o %t.so
// RUN: %clang_plain -O2 %s -o %t && %t %t.so
// RUN: %clang_plain -O2 -fno-plt -Wl,-z,now %s -o %t && %t %t.so
// RUN: %clang_plain -O2 -fno-pie -no-pie %s -Wl,--no-as-needed %t.so -o %t && %t %t.so
// RUN: %clang_splitstack -O2 %s -o %t && %t %t.so
//
// This executable hides its interposers, and the library has another runtime.
// RUN: echo '{ local: __backstop_*; *; };' > %t.map
// RUN: %clang_splitstack -O2 -Wl,--version-script=%t.map %s -o %t && %t %t.so
//
// Two libraries with runtimes of their own share the first one's relay, which
// outlives its dlclose.
// RUN: %clang_splitstack -O2 -mno-red-zone -fPIC -shared -static-libsan %S/Inputs/victims.c -o %t.1.so
// RUN: cp %t.1.so %t.2.so && %clang_plain -O2 %s -o %t && %t %t.1.so %t.2.so
//
// Each library has a libc of its own.
// RUN: %clang_plain -O2 -DNAMESPACE=LM_ID_NEWLM %s -o %t && %t %t.so && %t %t.so %t.so
// RUN: %clang_splitstack -O2 -DNAMESPACE=LM_ID_NEWLM %s -o %t && %t %t.so

#include "Inputs/signals.h"

#include <dlfcn.h>
#include <semaphore.h>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

#ifndef NAMESPACE
#define NAMESPACE LM_ID_BASE
#endif

// Raises SIGTRAP while rsp is on the return stack.
static long (*StopSplit)(void);
static _Thread_local int Handled, Depth;
static _Thread_local char Alternate[1 << 16];
static _Thread_local char *Top;

// Like a garbage collector, this reads the stack from its own frame up.
static void scanStack(int Signal) {
  volatile char Here = 0;
  if ((size_t)(Top - &Here) > 1 << 20)
    abort();
  for (volatile char *At = &Here; At < Top; At += 512)
    (void)*At;
  ++Handled;
}

static void requireScan(void) {
  char Base;
  Top = &Base;
  Handled = 0;
  REQUIRE(StopSplit() == 1 && Handled == 1);
  Top = NULL;
}

static void nestOnAlternate(int Signal, siginfo_t *Info, void *Context) {
  volatile int Mine = ++Depth;
  REQUIRE(isWithin(Context, Alternate, sizeof(Alternate)));
  if (Mine < 4)
    REQUIRE(StopSplit() == 1 && Info->si_signo == SIGTRAP);
  Handled += Mine;
}

static void requireNesting(void) {
  handle(SIGTRAP, nestOnAlternate, SA_ONSTACK | SA_NODEFER);
  Handled = Depth = 0;
  REQUIRE(StopSplit() == 1 && Handled == 1 + 2 + 3 + 4);
  stack_t Now;
  REQUIRE(!sigaltstack(NULL, &Now) && Now.ss_sp == Alternate && !Now.ss_flags);
}

static sem_t Started, Loaded;

// This thread has its alternate stack before the library is there, and first
// enters the library from a handler on it.
static void *runOlderThread(void *Unused) {
  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  sem_post(&Started);
  sem_wait(&Loaded);
  handle(SIGTRAP, nestOnAlternate, SA_ONSTACK | SA_NODEFER);
  raise(SIGTRAP);
  REQUIRE(Handled == 1 + 2 + 3 + 4);
  requireNesting();
  return NULL;
}

static void trySetters(void) {
  REQUIRE(signal(SIGTRAP, SIG_DFL) == scanStack);
  sighandler_t (*const Setters[])(int, sighandler_t) = {
      signal, ssignal, sysv_signal, sigset, dlsym(RTLD_DEFAULT, "bsd_signal")};
  for (size_t I = 0; I < sizeof(Setters) / sizeof(*Setters); ++I) {
    Setters[I](SIGTRAP, scanStack);
    requireScan();
    signal(SIGTRAP, SIG_DFL);
  }
  REQUIRE(sigset(SIGTRAP, SIG_HOLD) == SIG_DFL);
  REQUIRE(sigset(SIGTRAP, scanStack) == SIG_HOLD);

  uintptr_t Action[4];
  REQUIRE(!syscall(SYS_rt_sigaction, SIGTRAP, NULL, Action, 8));
  REQUIRE(Action[0] == (uintptr_t)scanStack);
  REQUIRE(syscall(SYS_rt_sigaction, SIGTRAP, 8, NULL, 8) && errno == EFAULT);
  signal(SIGTRAP, SIG_DFL);
  REQUIRE(!syscall(SYS_rt_sigaction, SIGTRAP, Action, NULL, 8));
  requireScan();
}

int main(int Argc, char **Argv) {
  pthread_t Older;
  REQUIRE(!pthread_create(&Older, NULL, runOlderThread, NULL));
  sem_wait(&Started);
  signal(SIGTRAP, scanStack);
  for (int I = 1; I < Argc; ++I) {
    void *Library = dlmopen(NAMESPACE, Argv[I], RTLD_NOW);
    REQUIRE(Library && (StopSplit = dlsym(Library, "stopSplit")));
    requireScan();
    if (I + 1 < Argc)
      dlclose(Library);
  }
  trySetters();

  stack_t Stack = {Alternate, 0, sizeof(Alternate)};
  REQUIRE(!sigaltstack(&Stack, NULL));
  requireNesting();
  setStackDirectly(&Stack, NULL);
  requireNesting();

  sem_post(&Loaded);
  return pthread_join(Older, NULL);
}
