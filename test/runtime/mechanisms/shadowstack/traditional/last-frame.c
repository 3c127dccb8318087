// A thread recovers from running out of stack, also if that happens just as its
// shadow stack has to grow. Each thread starts a little deeper than the last.
//
// RUN: %clang_traditional -O1 -fno-sanitize-shadowstack-elide -pthread %s -o %t && %t

#include "require.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { StackSize = 192 << 10 };

static sigjmp_buf Recovery;
static volatile int Depth;

static void onFault(int Signal) { siglongjmp(Recovery, Signal); }

__attribute__((noinline)) static void nest(void) {
  if (++Depth)
    nest();
  --Depth;
}

static void *overflow(void *Skipped) {
  static char Alternate[64 << 10];
  REQUIRE(sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL) == 0);
  volatile char *Frame = __builtin_alloca((size_t)Skipped + 1);
  *Frame = 0;
  if (!sigsetjmp(Recovery, /*savemask=*/1))
    nest();
  return NULL;
}

int main(void) {
  const struct sigaction Action = {.sa_handler = onFault,
                                   .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGSEGV, &Action, NULL) == 0);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  // A later thread of one process would find a shadow that has grown already.
  for (size_t Skipped = 0; Skipped < StackSize / 16; Skipped += 32) {
    int Status = 0;
    if (fork()) {
      REQUIRE(wait(&Status) > 0 && Status == 0);
      continue;
    }
    pthread_t Thread;
    REQUIRE(!pthread_create(&Thread, &Attributes, overflow, (void *)Skipped));
    _exit(pthread_join(Thread, NULL));
  }
}
