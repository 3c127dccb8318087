// Every kind of thread is protected, up to its last destructor.
//
// RUN: %clang_plain -O2 %s -o %t.plain
// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %clang_shadowstack -O2 %s -static -o %t.static
// DEFINE: %{kind} = c11
// DEFINE: %{check} = %hijacked %t.plain %{kind} && %caught %t %{kind} && %caught %t.static %{kind}
// RUN: %{check}
// REDEFINE: %{kind} = timer
// RUN: %{check}
// REDEFINE: %{kind} = user-stack
// RUN: %{check}
// REDEFINE: %{kind} = destructor
// RUN: %{check}
// REDEFINE: %{kind} = burst
// RUN: %{check}
// REDEFINE: %{kind} = main-exits
// RUN: %{check}

#define _GNU_SOURCE
#include "Inputs/exercise.h"

#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <time.h>

static sem_t Fired;
static pthread_key_t Key;

static int c11Thread(void *Argument) {
  exercise();
  return *(int *)Argument;
}

static void c11(void) {
  thrd_t Thread;
  int Sent = -7, Received = 0;
  REQUIRE(thrd_create(&Thread, c11Thread, &Sent) == thrd_success);
  REQUIRE(thrd_join(Thread, &Received) == thrd_success && Received == Sent);
}

static void onTimer(union sigval Value) {
  (void)Value;
  exercise();
  sem_post(&Fired);
}

static void timer(void) {
  struct sigevent Event = {.sigev_notify = SIGEV_THREAD,
                           .sigev_notify_function = onTimer};
  struct itimerspec Soon = {.it_value.tv_nsec = 1};
  timer_t Timer;
  sem_init(&Fired, 0, 0);
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  REQUIRE(!timer_settime(Timer, 0, &Soon, NULL) && !sem_wait(&Fired));
}

static void userStack(void) {
  pthread_attr_t Attr;
  pthread_attr_init(&Attr);
  pthread_attr_setstack(&Attr, malloc(120000), 120000);
  runThread(exerciseThread, &Attr);
}

// Runs in every round, the last time after the runtime's own destructor.
static void destroy(void *Value) {
  static int Round;
  REQUIRE(descend(4) == 4);
  if (++Round == PTHREAD_DESTRUCTOR_ITERATIONS)
    exercise();
  pthread_setspecific(Key, Value);
}

static void *setKey(void *Argument) {
  pthread_setspecific(Key, Argument);
  return Argument;
}

static void *echo(void *Argument) { return descend(1) ? Argument : NULL; }

// On one processor, many threads are created before the first one runs.
static void burst(void) {
  cpu_set_t One;
  CPU_ZERO(&One);
  CPU_SET(sched_getcpu(), &One);
  sched_setaffinity(0, sizeof(One), &One);
  sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
  pthread_t Threads[500];
  for (int I = 0; I < 500; ++I)
    REQUIRE(!pthread_create(&Threads[I], NULL, echo, &Threads[I]));
  for (int I = 0; I < 500; ++I) {
    void *Result;
    REQUIRE(!pthread_join(Threads[I], &Result) && Result == &Threads[I]);
  }
  runThread(exerciseThread, NULL);
}

static void *outliveMain(void *Main) {
  REQUIRE(!pthread_join((pthread_t)Main, NULL));
  return exerciseThread(NULL);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2 && !pthread_key_create(&Key, destroy));
  if (is(Argv[1], "c11"))
    c11();
  if (is(Argv[1], "timer"))
    timer();
  if (is(Argv[1], "user-stack"))
    userStack();
  if (is(Argv[1], "destructor"))
    runThread(setKey, NULL);
  if (is(Argv[1], "burst"))
    burst();
  if (is(Argv[1], "main-exits")) {
    pthread_t Thread;
    pthread_create(&Thread, NULL, outliveMain, (void *)pthread_self());
    pthread_exit(NULL);
  }
  return 0;
}
