// A handler that is set just as the threads stop for a fork does not run while
// the heap is copied.
//
// RUN: %compile
// RUN: %oscar %t | FileCheck %s
// RUN: %run %t | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_long Global, *InHeap;

static void count(int Signal) {
  (void)Signal;
  ++*InHeap;
  ++Global;
}

static void *toggle(void *Unused) {
  for (;;) {
    signal(SIGUSR1, SIG_IGN);
    usleep(20);
    signal(SIGUSR1, count);
    usleep(20);
  }
  return Unused;
}

static void *receive(void *Signals) {
  pthread_sigmask(SIG_UNBLOCK, Signals, NULL);
  for (;;)
    pause();
}

int main(void) {
  alarm(100);
  InHeap = calloc(1, sizeof(*InHeap));
  static sigset_t Signals;
  sigaddset(&Signals, SIGUSR1);
  sigprocmask(SIG_BLOCK, &Signals, NULL);
  const pid_t Parent = getpid();
  if (fork() == 0) {
    while (getppid() == Parent && kill(Parent, SIGUSR1) == 0)
      usleep(20);
    _exit(0);
  }
  signal(SIGUSR1, count);
  startThread(toggle, NULL);
  startThread(receive, &Signals);
  for (int Round = 0; Round < 150; ++Round) {
    const pid_t Child = fork();
    if (Child == 0)
      _exit(Global - *InHeap > 1);
    awaitSuccess(Child);
  }
  _exit(0);
}
