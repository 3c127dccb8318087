// Running out of stack ends as it does without Backstop.
//
// DEFINE: %{check} = %run %t | FileCheck %s
// RUN: %clang_plain -O2 -Wl,-z,now %s -o %t && %{check}
// RUN: %clang_splitstack -O2 -Wl,-z,now %isolate %s -o %t && %{check}
// CHECK:      no handler: Segmentation fault
// CHECK-NEXT: no alternate stack: Segmentation fault
// CHECK-NEXT: small alternate stack: recovered
// CHECK-NEXT: no room for another signal: recovered
// CHECK-NEXT: alternate stack overrun: Segmentation fault

#include "Inputs/signals.h"

#include <limits.h>

enum { ClassicSignalStackSize = 8192 };

static sigjmp_buf Recovery;
static volatile int Cause;

static void recover(int Signal, siginfo_t *Info, void *Context) {
  Cause = Info->si_code;
  siglongjmp(Recovery, 1);
}

// What lies below it is writable, and is checked by the parent.
static char *Below;
enum { BelowSize = 65536 };

static void setStack(void) {
  size_t Size = sysconf(_SC_MINSIGSTKSZ) + 1024;
  if (Size < ClassicSignalStackSize)
    Size = ClassicSignalStackSize;
  REQUIRE(!sigaltstack(&(stack_t){Below + BelowSize, 0, Size}, NULL));
}

static void noHandler(void) { nest(LONG_MAX, NULL); }

static void noAlternateStack(void) {
  handle(SIGSEGV, recover, SA_ONSTACK);
  nest(LONG_MAX, NULL);
}

static void smallAlternateStack(void) {
  setStack();
  for (volatile int I = 0; I < 3; ++I)
    if (!sigsetjmp(Recovery, 1))
      noAlternateStack();
}

static void ignore(int Signal, siginfo_t *Info, void *Context) {}

// NOLINTNEXTLINE(misc-no-recursion)
NOINLINE static long descendWithSignals(long Depth) {
  volatile long Kept = Depth;
  __builtin_debugtrap();
  return Depth ? descendWithSignals(Depth - 1) + Kept : 0;
}

static void noRoomForSignal(void) {
  setStack();
  handle(SIGSEGV, recover, SA_ONSTACK);
  handle(SIGTRAP, ignore, 0);
  if (!sigsetjmp(Recovery, 1))
    Cause = (int)descendWithSignals(LONG_MAX);
  REQUIRE(Cause == SI_KERNEL);
}

static void trapAgain(int Signal, siginfo_t *Info, void *Context) {
  __builtin_debugtrap();
}

static void overrun(void) {
  setStack();
  handle(SIGSEGV, recover, SA_ONSTACK);
  handle(SIGTRAP, trapAgain, SA_ONSTACK | SA_NODEFER);
  __builtin_debugtrap();
}

static void *runBody(void *Body) {
  ((void (*)(void))Body)();
  _exit(0);
}

static void attempt(const char *Name, void (*Body)(void)) {
  if (!fork()) {
    pthread_attr_t Attributes;
    pthread_t Thread;
    pthread_attr_init(&Attributes);
    pthread_attr_setstacksize(&Attributes, 128 * 1024L);
    REQUIRE(!pthread_create(&Thread, &Attributes, runBody, (void *)Body));
    pthread_join(Thread, NULL);
  }
  int Status;
  REQUIRE(wait(&Status) > 0 && !WEXITSTATUS(Status));
  printf("%s: %s\n", Name, Status ? strsignal(WTERMSIG(Status)) : "recovered");
  // The innermost handler's own frame may reach a little way out.
  for (int I = 0; I < BelowSize - 256; ++I)
    REQUIRE(!Below[I]);
}

int main(void) {
  Below = mmap(NULL, 2L * BelowSize, PROT_READ | PROT_WRITE,
               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  attempt("no handler", noHandler);
  attempt("no alternate stack", noAlternateStack);
  attempt("small alternate stack", smallAlternateStack);
  attempt("no room for another signal", noRoomForSignal);
  attempt("alternate stack overrun", overrun);
  return 0;
}
