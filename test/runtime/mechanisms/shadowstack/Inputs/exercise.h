// What every test does on the stack that it is about. See verdict.sh.

#ifndef BACKSTOP_TEST_EXERCISE_H
#define BACKSTOP_TEST_EXERCISE_H

#include "hijack.h"
#include "require.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELPER __attribute__((unused)) static

// Fills frames of over 4 KiB, which would show a slot on the live stack.
__attribute__((noinline)) HELPER int descend(int Depth) {
  volatile char Frame[5000];
  int (*volatile Next)(int) = descend;
  for (unsigned I = 0; I < sizeof(Frame); ++I)
    Frame[I] = (char)Depth;
  int Levels = Depth ? Next(Depth - 1) + 1 : 0;
  for (unsigned I = 0; I < sizeof(Frame); ++I)
    REQUIRE(Frame[I] == (char)Depth);
  return Levels;
}

// Prints "works", and then overwrites a return address if HIJACK is 1.
HELPER void exercise(void) {
  REQUIRE(descend(8) == 8);
  REQUIRE(write(STDOUT_FILENO, "works\n", 6) == 6);
  const char *Hijack = getenv("HIJACK");
  if (Hijack && *Hijack == '1')
    hijack();
}

HELPER void *exerciseThread(void *Argument) {
  exercise();
  return Argument;
}

HELPER void runThread(void *(*Routine)(void *), const pthread_attr_t *Attr) {
  pthread_t Thread;
  void *Result;
  REQUIRE(!pthread_create(&Thread, Attr, Routine, &Thread));
  REQUIRE(!pthread_join(Thread, &Result) && Result == &Thread);
}

HELPER int is(const char *A, const char *B) { return strcmp(A, B) == 0; }

#endif // BACKSTOP_TEST_EXERCISE_H
