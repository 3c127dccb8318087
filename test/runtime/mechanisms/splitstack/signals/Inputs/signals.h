// What the tests of signal handling share.

#ifndef BACKSTOP_TEST_SIGNALS_H
#define BACKSTOP_TEST_SIGNALS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "require.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { TrapFlag = 0x100 };

typedef void Handler(int, siginfo_t *, void *);

static inline void handle(int Signal, Handler *Function, int Flags) {
  struct sigaction Action;
  memset(&Action, 0, sizeof(Action));
  Action.sa_sigaction = Function;
  Action.sa_flags = Flags | SA_SIGINFO;
  REQUIRE(!sigaction(Signal, &Action, NULL));
}

// Goes to the kernel itself, which syscall() does not for the calls that set up
// signals.
static inline long askKernel(long Number, long A, const void *B, void *C) {
  register long Size __asm__("r10") = 8;
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"(A), "S"(B), "d"(C), "r"(Size)
                   : "rcx", "r11", "memory");
  return Number;
}

static inline void setStackDirectly(const stack_t *New, stack_t *Old) {
  REQUIRE(!askKernel(SYS_sigaltstack, (long)New, Old, NULL));
}

// Installs a handler that the kernel enters with no help from the runtime.
static inline void handleDirectly(int Signal, Handler *Function, int Flags) {
  struct {
    Handler *Function;
    unsigned long Flags, Restorer, Mask;
  } Action;
  // libc supplies the restorer.
  handle(Signal, Function, Flags);
  REQUIRE(!askKernel(SYS_rt_sigaction, Signal, NULL, &Action));
  enum { HasRestorer = 0x04000000 };
  Action.Function = Function;
  Action.Flags = (unsigned)Flags | SA_SIGINFO | HasRestorer;
  Action.Mask = 0;
  REQUIRE(!askKernel(SYS_rt_sigaction, Signal, &Action, NULL));
}

static inline greg_t *registersOf(void *Context) {
  return ((ucontext_t *)Context)->uc_mcontext.gregs;
}

static inline int is(const char *A, const char *B) { return !strcmp(A, B); }

static inline int isWithin(const void *At, const void *Start, size_t Size) {
  return (uintptr_t)At - (uintptr_t)Start < Size;
}

// Calls Bottom under that many frames, and returns Depth if they survive.
NOINLINE __attribute__((unused)) static long nest(long Depth,
                                                  void (*Bottom)(void)) {
  volatile long Kept = Depth;
  if (Depth)
    return nest(Depth - 1, Bottom) + (Kept == Depth);
  if (Bottom)
    Bottom();
  return Kept;
}

#ifdef __SANITIZE_SPLITSTACK__
#ifdef __cplusplus
extern "C"
#else
#include <stdbool.h>
#endif
    bool __backstop_splitstack_is_in_mirror_v1(uintptr_t Address);
#define IS_IN_MIRROR(At) __backstop_splitstack_is_in_mirror_v1((uintptr_t)(At))
#else
#define IS_IN_MIRROR(At) 0
#endif

#endif // BACKSTOP_TEST_SIGNALS_H
