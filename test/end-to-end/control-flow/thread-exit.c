// pthread_cancel and pthread_exit unwind protected frames and run clean-ups:
// through longjmp in plain C, and through landing pads under -fexceptions.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -fexceptions | FileCheck %s
// RUN: %compare %s -O2 -fexceptions -static | FileCheck %s

#include "Inputs/nest.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t Ready;
static long CleanUps;
static void (*Ending)(void);

static void exitThread(void) { pthread_exit(NULL); }

static void awaitCancel(void) {
  sem_post(&Ready);
  for (;;)
    pause();
}

// Is cancelled at whichever instruction it has reached.
static void spinUntilCancelled(void) {
  sem_post(&Ready);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;)
    nest(3, NULL);
}

SUBJECT static void innerCleanUp(void *Depth) {
  CleanUps += nest((long)Depth, NULL);
  ATTACK_FROM_CALLEE();
}

SUBJECT static void outerCleanUp(void *Depth) {
  CleanUps += nest((long)Depth, NULL);
  ATTACK();
}

static void inner(void) {
  pthread_cleanup_push(innerCleanUp, (void *)1);
  nest(3, Ending);
  pthread_cleanup_pop(0);
}

static void *outer(void *Unused) {
  pthread_cleanup_push(outerCleanUp, (void *)10);
  nest(3, inner);
  pthread_cleanup_pop(0);
  return Unused;
}

SUBJECT static long endThread(void (*How)(void)) {
  CleanUps = 0;
  Ending = How;
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, NULL, outer, NULL) == 0);
  if (How != exitThread) {
    sem_wait(&Ready);
    REQUIRE(pthread_cancel(Thread) == 0);
  }
  void *Result;
  REQUIRE(pthread_join(Thread, &Result) == 0);
  REQUIRE(Result == (How == exitThread ? NULL : PTHREAD_CANCELED));
  ATTACK();
  return CleanUps;
}

int main(void) {
  sem_init(&Ready, 0, 0);
  printf("exit %ld\n", endThread(exitThread));
  // CHECK: exit 11
  printf("cancel %ld\n", endThread(awaitCancel));
  // CHECK-NEXT: cancel 11
  printf("asynchronous cancel %ld\n", endThread(spinUntilCancelled));
  // CHECK-NEXT: asynchronous cancel 11
  return 0;
}
