// A report needs little of the stack that the violation happened on.

// RUN: %clang_shadowstack -O2 -g -pthread -Wl,-z,now %s -o %t
// RUN: %run %t fibre | FileCheck %s
// RUN: %run %t signal | FileCheck %s --check-prefixes=CHECK,SIGNAL
// RUN: %run %t thread | FileCheck %s
// CHECK: #0 {{.*}} in hijack {{.*}}hijack.h
// CHECK-NEXT: #1 {{.*}} in nearTheEnd {{.*}}small-stack.c
// SIGNAL: in main {{.*}}small-stack.c
// CHECK: KILLED BY SIGABRT

#include "hijack.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { Page = 4096, StackSize = 16 * Page, BytesLeft = 768 };

static char *Bottom;
static void *volatile Escape;

__attribute__((noinline)) static void nearTheEnd(void) {
  Escape = alloca((char *)__builtin_frame_address(0) - Bottom - BytesLeft);
  hijack();
  Escape = NULL;
}

static void onSignal(int Signal) {
  (void)Signal;
  nearTheEnd();
}

static void *onThread(void *Argument) {
  nearTheEnd();
  return Argument;
}

int main(int Argc, char **Argv) {
  const char *Mode = Argv[Argc - 1];
  char *Guard = mmap(NULL, Page + StackSize, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Bottom = Guard + Page;
  mprotect(Bottom, StackSize, PROT_READ | PROT_WRITE);
  stack_t Stack = {.ss_sp = Bottom, .ss_size = StackSize};

  if (!strcmp(Mode, "fibre")) {
    ucontext_t Fibre;
    getcontext(&Fibre);
    Fibre.uc_stack = Stack;
    makecontext(&Fibre, nearTheEnd, 0);
    setcontext(&Fibre);
  } else if (!strcmp(Mode, "signal")) {
    struct sigaction Action = {.sa_handler = onSignal, .sa_flags = SA_ONSTACK};
    sigaltstack(&Stack, NULL);
    sigaction(SIGUSR1, &Action, NULL);
    raise(SIGUSR1);
  } else {
    pthread_attr_t Attributes;
    pthread_t Thread;
    pthread_attr_init(&Attributes);
    pthread_attr_setstack(&Attributes, Bottom, StackSize);
    pthread_create(&Thread, &Attributes, onThread, NULL);
    pthread_join(Thread, NULL);
  }
  return 0;
}
