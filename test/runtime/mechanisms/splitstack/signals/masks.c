// A handler runs under the mask that Linux would give it, also during a call that
// sets a mask of its own, and many pending signals run in Linux's order.
//
// RUN: %clang_plain -O2 %s -o %t && %t > %t.plain
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %t | diff %t.plain -
// RUN: %clang_splitstack -O0 -static %s -o %t && %t | diff %t.plain -
// RUN: FileCheck %s < %t.plain
// CHECK: sigsuspend: 10 under a00
// CHECK: all at once:

#include "Inputs/signals.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

static struct {
  int Signal, IsOnAlternate;
  uint64_t Mask;
} Seen[256];
static int Count;
static char Alternate[1 << 19];

static void record(int Signal, siginfo_t *Info, void *Context) {
  sigset_t Mask;
  sigprocmask(SIG_BLOCK, NULL, &Mask);
  Seen[Count].Signal = Signal + (int)nest(3, NULL) - 3;
  Seen[Count].IsOnAlternate = isWithin(&Mask, Alternate, sizeof(Alternate));
  Seen[Count++].Mask = Mask.__val[0];
}

static void show(const char *What) {
  printf("%s:", What);
  for (int I = 0; I < Count; ++I)
    printf(" %d under %lx%s", Seen[I].Signal, Seen[I].Mask,
           Seen[I].IsOnAlternate ? " on the alternate stack" : "");
  puts("");
  Count = 0;
}

#define INTERRUPT(Function, ...)                                               \
  (raise(SIGUSR1), Function(__VA_ARGS__), show(#Function))

static void replaceStack(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate) / 2}, NULL));
}

int main(void) {
  sigset_t All, Waiting = {}, None = {};
  sigfillset(&All);
  sigaddset(&Waiting, SIGUSR2);
  sigprocmask(SIG_SETMASK, &All, NULL);
  handle(SIGUSR1, record, 0);
  struct epoll_event Event;
  INTERRUPT(sigsuspend, &Waiting);
  INTERRUPT(ppoll, NULL, 0, NULL, &Waiting);
  INTERRUPT(pselect, 0, NULL, NULL, NULL, NULL, &Waiting);
  INTERRUPT(epoll_pwait, epoll_create1(0), &Event, 1, -1, &Waiting);
  INTERRUPT(syscall, SYS_rt_sigsuspend, &Waiting, 8);

  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  for (int Signal = SIGRTMIN; Signal < SIGRTMIN + 20; ++Signal) {
    handle(Signal, record,
           (Signal % 2 ? SA_NODEFER : 0) |
               (Signal > SIGRTMIN + 12 ? SA_ONSTACK : 0));
    raise(Signal);
  }
  sigprocmask(SIG_SETMASK, &None, NULL);
  show("all at once");

  // The return from a handler puts the alternate stack back.
  stack_t Now;
  handle(SIGUSR2, replaceStack, 0);
  raise(SIGUSR2);
  REQUIRE(!sigaltstack(NULL, &Now));
  printf("%zu bytes of alternate stack\n", Now.ss_size);
  return 0;
}
