// An unprotected library whose constructor starts a thread.

#include "exercise.h"

#include <semaphore.h>

static pthread_t Thread;
static sem_t Go;
static void (*Job)(void);

static void *work(void *Argument) {
  sem_wait(&Go);
  Job();
  return Argument;
}

__attribute__((constructor)) static void spawn(void) {
  sem_init(&Go, 0, 0);
  REQUIRE(!pthread_create(&Thread, NULL, work, NULL));
}

void spawnerRun(void (*Function)(void)) {
  Job = Function;
  sem_post(&Go);
  REQUIRE(!pthread_join(Thread, NULL));
}
