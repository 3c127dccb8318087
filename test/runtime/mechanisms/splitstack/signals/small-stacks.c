// A runtime like Go's adopts the alternate stack that the kernel tells it of, and
// runs its own code on stacks that have no room for a signal.
//
// RUN: %clang_plain -O2 -c %s -o %t.o
// RUN: %clang_plain %t.o -o %t && %t
// RUN: %clang_splitstack %t.o -o %t && %t
//
// The application's own handler is protected, and is interrupted by the other.
// RUN: %clang_splitstack -O2 %isolate -DAPPLICATION %s %t.o -o %t && %t

#include "Inputs/signals.h"

#ifdef APPLICATION
void onApplicationSignal(int Signal, siginfo_t *Info, void *Context) {
  volatile char Bytes[4096];
  for (size_t I = 0; I < sizeof(Bytes); ++I)
    Bytes[I] = 1;
  __builtin_debugtrap();
}
#else
__attribute__((weak)) void onApplicationSignal(int Signal, siginfo_t *Info,
                                               void *Context) {
  __builtin_debugtrap();
}

static stack_t Known;
static volatile int Handled, Thread;
static struct {
  char Neighbour[1 << 14], Stack[512];
} Memory;

static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  Handled += isWithin(&Signal, Known.ss_sp, Known.ss_size);
}

static void onSmallStack(void) {
  __builtin_debugtrap();
  for (int Round = 0; Round < 2; ++Round) {
    long Number = SYS_tkill;
    __asm__ volatile("syscall"
                     : "+a"(Number)
                     : "D"(Thread), "S"(SIGUSR1)
                     : "rcx", "r11", "memory");
  }
}

static void *run(void *Unused) {
  static char Own[1 << 16];
  Thread = gettid();
  setStackDirectly(NULL, &Known);
  if (Known.ss_flags & SS_DISABLE) {
    Known = (stack_t){Own, 0, sizeof(Own)};
    setStackDirectly(&Known, NULL);
  }
  ucontext_t Home, Small;
  getcontext(&Small);
  Small.uc_stack = (stack_t){Memory.Stack, 0, sizeof(Memory.Stack)};
  Small.uc_link = &Home;
  makecontext(&Small, onSmallStack, 0);
  swapcontext(&Home, &Small);
  return NULL;
}

int main(void) {
  handle(SIGTRAP, onSignal, SA_ONSTACK);
  handle(SIGUSR1, onApplicationSignal, SA_ONSTACK);
  run(NULL);
  pthread_t Second;
  REQUIRE(!pthread_create(&Second, NULL, run, NULL) &&
          !pthread_join(Second, NULL) && Handled == 6);
  for (size_t I = 0; I < sizeof(Memory.Neighbour); ++I)
    REQUIRE(!Memory.Neighbour[I]);
  return 0;
}
#endif
