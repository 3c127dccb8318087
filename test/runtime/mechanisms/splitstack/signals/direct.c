// A handler that the kernel enters itself runs protected code on an alternate
// stack, where further handlers interrupt it. The stack is set by libc, by a
// system call or not at all.
//
// RUN: %clang_plain -O2 -mno-red-zone %s %S/Inputs/victims.c -o %t && %t
// RUN: %clang_splitstack -O2 -mno-red-zone %s %S/Inputs/victims.c -o %t && %t
// RUN: prlimit --as=4000000000 %t
// RUN: %run %t unseen | FileCheck %s
// CHECK: ERROR: Backstop: signal-stack-overwritten: the kernel has put
// CHECK: KILLED BY SIGABRT
//
// The handlers need not be protected themselves.
// RUN: %clang_plain -O2 -c %s -o %t.o
// RUN: %clang_splitstack -O2 -mno-red-zone %t.o %S/Inputs/victims.c -o %t && %t
// RUN: %clang_splitstack -O2 -mno-red-zone -fPIC -shared %S/Inputs/victims.c -o %t.so
// RUN: %clang_plain %t.o %t.so -o %t && %t

#include "Inputs/signals.h"

#ifdef __SANITIZE_SPLITSTACK__
#include <backstop/backstop.h>
#else
#define BACKSTOP_NO_SPLITSTACK
#endif

long stopSplit(void), stopToggled(void);

enum { Size = 128 << 10, Deepest = 4, Rounds = 100 };

static volatile int Depth, Count, JumpsTo;
static sigjmp_buf Targets[Deepest];

static void stopTwice(void) {
  const int Level = Depth;
  volatile char Kept[200];
  for (unsigned I = 0; I < sizeof(Kept); ++I)
    Kept[I] = (char)(Level + I);
  if (!sigsetjmp(Targets[Level], 1))
    REQUIRE(stopSplit() == 1);
  Depth = Level;
  if (!sigsetjmp(Targets[Level], 1))
    REQUIRE(stopToggled() == 1);
  Depth = Level;
  for (unsigned I = 0; I < sizeof(Kept); ++I)
    REQUIRE(Kept[I] == (char)(Level + I));
}

static void nested(int Signal, siginfo_t *Info, void *Context) {
  ++Count;
  if (++Depth < Deepest)
    stopTwice();
  else if (JumpsTo >= 0)
    siglongjmp(Targets[JumpsTo], 1);
}

static void run(int Target, int Signals) {
  for (int Round = 0; Round < Rounds; ++Round) {
    JumpsTo = Target;
    Depth = Count = 0;
    stopTwice();
    REQUIRE(Count == Signals);
  }
}

static void *runAll(void *Unused) {
  handleDirectly(SIGTRAP, nested, SA_ONSTACK | SA_NODEFER);
  run(-1, 2 + 4 + 8 + 16);
  run(0, 2 * Deepest);
  run(1, 2 * (1 + 2 * (Deepest - 1)));
  return NULL;
}

static void stop(int Signal, siginfo_t *Info, void *Context) { stopTwice(); }

// The first handler alone gets round the runtime.
static void runMixed(void) {
  handle(SIGTRAP, nested, SA_ONSTACK | SA_NODEFER);
  handleDirectly(SIGUSR1, stop, SA_ONSTACK);
  JumpsTo = -1;
  Depth = Count = 0;
  raise(SIGUSR1);
  REQUIRE(Count == 2 + 4 + 8 + 16);
}

BACKSTOP_NO_SPLITSTACK static void unseen(int Signal, siginfo_t *Info,
                                          void *Context) {
  REQUIRE(stopSplit() == 1);
}

int main(int Argc, char **Argv) {
  char Local[Size];
  const stack_t Inside = {Local, 0, Size}, Outside = {malloc(Size), 0, Size};
  if (Argc > 1) {
    // Nothing tells this entry from any other on the thread's own stack.
    setStackDirectly(&Inside, NULL);
    handleDirectly(SIGTRAP, nested, SA_ONSTACK);
    handleDirectly(SIGUSR1, unseen, SA_ONSTACK);
    return raise(SIGUSR1);
  }

  runAll(NULL);
  runMixed();
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, runAll, NULL));
  REQUIRE(!pthread_join(Thread, NULL));

  REQUIRE(!sigaltstack(&Outside, NULL));
  runAll(NULL);
  runMixed();

  setStackDirectly(&Outside, NULL);
  runAll(NULL);
  setStackDirectly(&Outside, NULL);
  runMixed();
#ifdef __SANITIZE_SPLITSTACK__
  setStackDirectly(&Inside, NULL);
  runAll(NULL);
#endif
}
