// Protected code is entered from libc, and calls it: with arguments on the stack,
// and in endless chains of tail calls, which take no room on either stack.
//
// RUN: %clang_plain -O2 -DOTHER -c %s -o %t.o
// RUN: %clang_splitstack -O2 %s %t.o -o %t && %t | FileCheck %s
// RUN: %clang_splitstack -O0 %isolate -static-pie %s %t.o -o %t && %t | FileCheck %s
// CHECK: constructor
// CHECK-NEXT: a b c
// CHECK-NEXT: 1 2 3 4 5 6 7 8 9.5
// CHECK-NEXT: thread 36
// CHECK-NEXT: tail calls 10000000
// CHECK-NEXT: at exit

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EIGHT long A, long B, long C, long D, long E, long F, long G, long H
long unprotected(EIGHT);
long protected(EIGHT);

#ifdef OTHER
long unprotected(EIGHT) {
  __attribute__((musttail)) return protected(A, B, C, D, E, F, G, H + 1);
}
#else
long protected(EIGHT) {
  if (A == 0)
    return B + C + D + E + F + G + H;
  __attribute__((musttail)) return unprotected(A - 1, B, C, D, E, F, G, H);
}

__attribute__((constructor)) static void early(void) { puts("constructor"); }
static void late(void) { puts("at exit"); }

static int compare(const void *A, const void *B) { return strcmp(A, B); }

static void *thread(void *Unused) {
  printf("thread %ld\n", unprotected(0, 2, 3, 4, 5, 6, 7, 8));
  return Unused;
}

int main(void) {
  char Words[][2] = {"c", "a", "b"};
  qsort(Words, 3, 2, compare);
  printf("%s %s %s\n", Words[0], Words[1], Words[2]);
  printf("%d %d %d %d %d %d %d %d %Lg\n", 1, 2, 3, 4, 5, 6, 7, 8, 9.5L);
  pthread_t Thread;
  if (pthread_create(&Thread, NULL, thread, NULL) || pthread_join(Thread, NULL))
    return 1;
  printf("tail calls %ld\n", protected(10000000, 0, 0, 0, 0, 0, 0, 0));
  return atexit(late);
}
#endif
