// What the program does to its own threads still works while they are stopped
// most of the time: a signal interrupts the call that it should, a
// thread is cancelled with its clean-up, and a thread can exec.
//
// RUN: %compile -fexceptions
// RUN: %sweep %t | FileCheck %s
// CHECK:      the signals have arrived
// CHECK-NEXT: the threads have been cancelled
// CHECK-NEXT: the children have run
// CHECK-NEXT: EXITED WITH 0

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <poll.h>
#include <signal.h>
#include <sys/time.h>

static int Done, CleanUps;
static volatile sig_atomic_t Alarms;

static void *sweepWithoutEnd(void *Unused) {
  sigset_t All;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, NULL);
  while (!__atomic_load_n(&Done, __ATOMIC_RELAXED))
    malloc_trim(0);
  return Unused;
}

static void onAlarm(int Signal) {
  (void)Signal;
  ++Alarms;
}

// A signal may come just before a call, so it is repeated. If each were lost
// that comes during a stop, most of the calls would need several.
static void receiveSignals(void) {
  enum { Rounds = 60 };
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = onAlarm}, NULL);
  int Pipe[2], Missed = 0;
  REQUIRE(pipe(Pipe) == 0);
  for (int I = 0; I < Rounds; ++I) {
    Alarms = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 10000}}, NULL);
    char Byte;
    const long Result = I % 3 == 0   ? pause()
                        : I % 3 == 1 ? poll(NULL, 0, 1000000)
                                     : read(Pipe[0], &Byte, 1);
    REQUIRE(Result == -1 && errno == EINTR && Alarms);
    Missed += Alarms > 1;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
  }
  REQUIRE(Missed < Rounds / 3);
  say("the signals have arrived");
}

static void countCleanUp(void *Unused) {
  (void)Unused;
  ++CleanUps;
}

static void *sleepLong(void *Pipe) {
  static char Data[MIB];
  pthread_cleanup_push(countCleanUp, NULL);
  if (Pipe)
    write(((int *)Pipe)[1], Data, sizeof(Data));
  poll(NULL, 0, 1000000);
  pthread_cleanup_pop(0);
  return NULL;
}

static void cancelThreads(void) {
  enum { Rounds = 20 };
  for (int I = 0; I < Rounds; ++I) {
    int Pipe[2];
    REQUIRE(pipe(Pipe) == 0);
    const pthread_t Thread = startThread(sleepLong, I % 2 ? Pipe : NULL);
    usleep(3000);
    REQUIRE(pthread_cancel(Thread) == 0);
    joinThread(Thread);
  }
  REQUIRE(CleanUps == Rounds);
  say("the threads have been cancelled");
}

static void execWhileSweeping(const char *Path) {
  for (int I = 0; I < 40; ++I) {
    const pid_t Child = fork();
    if (Child == 0) {
      Done = 0;
      startThread(sweepWithoutEnd, NULL);
      usleep(500);
      execl(Path, Path, "child", NULL);
      _exit(1);
    }
    awaitSuccess(Child);
  }
  say("the children have run");
}

int main(int Argc, char **Argv) {
  if (Argc > 1)
    return 0;
  const pthread_t Sweeper = startThread(sweepWithoutEnd, NULL);
  receiveSignals();
  cancelThreads();
  __atomic_store_n(&Done, 1, __ATOMIC_RELAXED);
  joinThread(Sweeper);
  execWhileSweeping(Argv[0]);
}
