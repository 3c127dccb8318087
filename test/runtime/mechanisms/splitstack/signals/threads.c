// Threads get a kernel stack and give it back, also if the runtime has not seen
// them start. All of it happens under a hail of signals.
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %t
// RUN: %clang_splitstack -O2 -fexceptions -static %s -o %t && %t

#include "Inputs/signals.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

static atomic_long Ticks, CleanUps;
static sem_t Ready;

static void tick(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(nest(10, NULL) == 10);
  ++Ticks;
}

static int hasKernelStack(void) {
  stack_t Known;
  setStackDirectly(NULL, &Known);
  return IS_IN_MIRROR(Known.ss_sp);
}

static void breakpoint(void) { __builtin_debugtrap(); }

static _Thread_local int Depth;

static void recurse(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(!IS_IN_MIRROR(Context));
  if (++Depth % 3)
    REQUIRE(nest(3, breakpoint) == 3);
}

static void *trapTwice(void *Unused) {
  char Alternate[65536];
  REQUIRE(nest(3, breakpoint) == 3 && Depth == 3);
  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  REQUIRE(nest(3, breakpoint) == 3 && Depth == 6 && hasKernelStack());
  REQUIRE(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
  return NULL;
}

static void *runKnown(void *Unused) {
  REQUIRE(hasKernelStack());
  return trapTwice(NULL);
}

static void runUnknown(union sigval Unused) {
  sigset_t None = {};
  pthread_sigmask(SIG_SETMASK, &None, NULL);
  REQUIRE(hasKernelStack());
  trapTwice(NULL);
  sem_post(&Ready);
}

static void await(void) {
  while (sem_wait(&Ready))
    continue;
}

static long mappedPages(void) {
  char Text[32];
  FILE *File = fopen("/proc/self/statm", "r");
  REQUIRE(File && fgets(Text, sizeof(Text), File));
  fclose(File);
  return strtol(Text, NULL, 10);
}

static void runThreads(int Count) {
  pthread_t Thread;
  while (Count--)
    REQUIRE(!pthread_create(&Thread, NULL, runKnown, NULL) &&
            !pthread_join(Thread, NULL));
}

static void cleanUp(void *Unused) { CleanUps += nest(1, NULL); }

static void pauseForEver(int Signal, siginfo_t *Info, void *Context) {
  sem_post(&Ready);
  for (;;)
    pause();
}

static void *waitInHandler(void *Unused) {
  pthread_cleanup_push(cleanUp, NULL);
  nest(3, breakpoint);
  pthread_cleanup_pop(0);
  return NULL;
}

static atomic_int Stop;

static void *spin(void *Unused) {
  while (!Stop)
    REQUIRE(nest(30, NULL) == 30);
  return NULL;
}

int main(void) {
  sem_init(&Ready, 0, 0);
  handle(SIGTRAP, recurse, SA_NODEFER | SA_ONSTACK);
  handle(SIGALRM, tick, SA_RESTART);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  runThreads(1);
  long Before = mappedPages();
  runThreads(200);
  REQUIRE(mappedPages() - Before < 200);

  timer_t Timer;
  struct sigevent Event = {.sigev_notify = SIGEV_THREAD,
                           .sigev_notify_function = runUnknown};
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  REQUIRE(!timer_settime(Timer, 0, &(struct itimerspec){{0}, {0, 1}}, NULL));
  await();

  // setuid sends each thread a signal of libc's own.
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, spin, NULL));
  for (int I = 0; I < 100; ++I)
    REQUIRE(!pthread_kill(Thread, SIGALRM) && !setuid(getuid()));
  Stop = 1;
  REQUIRE(!pthread_join(Thread, NULL) && Ticks);

  void *Result;
  handle(SIGTRAP, pauseForEver, 0);
  REQUIRE(!pthread_create(&Thread, NULL, waitInHandler, NULL));
  await();
  REQUIRE(!pthread_cancel(Thread) && !pthread_join(Thread, &Result));
  REQUIRE(Result == PTHREAD_CANCELED && CleanUps == 1);
  return 0;
}
