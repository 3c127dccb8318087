// Threads that fail together report one at a time.

// RUN: %clang_shadowstack -O2 -pthread %s -o %t
// RUN: %run %t | FileCheck %s --check-prefix=ABORT --implicit-check-not=ERROR
// ABORT: ERROR: Backstop
// ABORT-NEXT: in thread T{{[1-9][0-9]*}}:
// ABORT: ==ABORTING
// ABORT-NEXT: KILLED BY SIGABRT

// RUN: %clang_shadowstack -O2 -pthread -fsanitize-recover=shadowstack %s -o %t
// RUN: %run BACKSTOP_OPTIONS=symbolize=0:suppress_equal_pcs=0 %t \
// RUN:   | grep -oE 'ERROR|SUMMARY|CONTINUING|EXITED.*' | tr '\n' ' ' | FileCheck %s
// CHECK: {{^(ERROR SUMMARY CONTINUING ){8}EXITED WITH 0}}

#include "hijack.h"

#include <pthread.h>

enum { Count = 8 };
static pthread_barrier_t Together;

static void *fail(void *Argument) {
  pthread_barrier_wait(&Together);
  hijack();
  return Argument;
}

int main(void) {
  pthread_t Threads[Count];
  pthread_barrier_init(&Together, NULL, Count);
  for (int I = 0; I < Count; ++I)
    pthread_create(&Threads[I], NULL, fail, NULL);
  for (int I = 0; I < Count; ++I)
    pthread_join(Threads[I], NULL);
  return 0;
}
