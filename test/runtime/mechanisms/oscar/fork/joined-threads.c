// A fork needs no timer once the other threads have ended.
//
// RUN: %compile
// RUN: %oscar prlimit --sigpending=0 %t | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

static void *doNothing(void *Argument) { return Argument; }

int main(void) {
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, NULL, doNothing, NULL) == 0);
  pthread_join(Thread, NULL);
  int *volatile Value = malloc(sizeof(int));
  *Value = 7;
  if (!fork())
    _exit(*Value);
  int Status;
  REQUIRE(wait(&Status) > 0 && WEXITSTATUS(Status) == 7);
  free(Value);
}
