// What the host's files share with each other.

#ifndef BACKSTOP_HUNT_INTERNAL_H
#define BACKSTOP_HUNT_INTERNAL_H

#define _GNU_SOURCE

#include "host.h"

#include <pthread.h>

enum { InputCount = 4, MaxThreads = 8 };

// Ends the process if the condition is false. It is safe in a signal handler.
#define REQUIRE(Condition) ((Condition) ? (void)0 : fail(#Condition))
_Noreturn void fail(const char *Condition);

// Decrements a counter that is not zero, and tells whether that made it zero.
static inline int countDown(volatile int *Counter) {
  if (*Counter == 0)
    return 0;
  return --*Counter == 0;
}

// The sum that Services.Tally adds to.
extern _Thread_local Word ThreadTally;

// Runs a generated function, and checks its result and its clean-ups.
void runChecked(int Function, Word Input);

// Runs a function on every input, after which its symbols are bound. A thread
// must not be made to abandon the dynamic linker.
void warmUp(int Function);

struct Job {
  void (*Run)(struct Job *);
  int Index;
  pthread_t Thread;
};

// Runs the job on another thread, with no signal blocked, through the generated
// start routine with the given number.
void startJob(struct Job *Job, int Start);

// Sends signals to the whole process, but not to the calling thread.
void startBackgroundStorm(const struct StormLevel *Level);
void stopBackgroundStorm(void);
int inBackgroundHandler(void);

void changeMask(int How, int Signal);

// The functions behind the members of Services with the same names.
Word enterHandler(int Signal, const void *Info);
void *leaveHandler(int Signal);
void pollForEnding(void);
void leaveDestructor(void *Value);

#endif
