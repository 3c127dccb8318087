// A fork takes libc's lock on the list of streams after its handlers have run.
// Here one thread holds that lock and waits for a stream, whose holder then
// allocates. An allocator that is locked by then would hang all three.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

enum { Pause = 100000 };

static pthread_barrier_t Locked;

static void *allocateWithStream(void *Unused) {
  flockfile(stdout);
  pthread_barrier_wait(&Locked);
  usleep(2 * Pause);
  destroy(create(2 * MIB, 1));
  funlockfile(stdout);
  return Unused;
}

static void *flushAll(void *Unused) {
  fflush(NULL);
  return Unused;
}

int main(void) {
  alarm(30);
  pthread_barrier_init(&Locked, NULL, 2);
  pthread_t Holder = startThread(allocateWithStream, NULL);
  pthread_barrier_wait(&Locked);
  pthread_t Flusher = startThread(flushAll, NULL);
  usleep(Pause);
  pid_t Child = fork();
  // Neither process is left with the list locked.
  joinThread(startThread(flushAll, NULL));
  if (Child == 0)
    _exit(0);
  awaitSuccess(Child);
  joinThread(Holder);
  joinThread(Flusher);
}
