// Asynchronous cancellation unwinds from a handler of libc's own, which runs on
// the return stack. The program's signals keep arriving meanwhile.
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %t
// RUN: %clang_splitstack -O2 -fexceptions -static %s -o %t && %t

#include "Inputs/signals.h"

#include <stdatomic.h>
#include <sys/time.h>

enum { Threads = 100 };

static atomic_int Ticks, CleanUps, IsSpinning;

static void tick(int Signal, siginfo_t *Info, void *Context) {
  Ticks += nest(10, NULL) == 10;
}

static void cleanUp(void *Unused) { CleanUps += nest(10, NULL) == 10; }

static void spin(void) {
  // NOLINTNEXTLINE(cert-pos47-c): that is the subject.
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (IsSpinning = 1;;)
    nest(30, NULL);
}
static void (*volatile Spin)(void) = spin;

static void *run(void *Alarm) {
  pthread_sigmask(SIG_UNBLOCK, Alarm, NULL);
  pthread_cleanup_push(cleanUp, NULL);
  nest(3, Spin);
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  sigset_t Alarm = {};
  sigaddset(&Alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &Alarm, NULL);
  handle(SIGALRM, tick, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
  for (int I = 0; I < Threads; ++I) {
    pthread_t Thread;
    IsSpinning = 0;
    REQUIRE(!pthread_create(&Thread, NULL, run, &Alarm));
    while (!IsSpinning)
      usleep(50);
    REQUIRE(!pthread_cancel(Thread) && !pthread_join(Thread, NULL));
  }
  REQUIRE(CleanUps == Threads && Ticks);
  return 0;
}
