// A child that is forked while another thread reports can still report.

// RUN: %clang_shadowstack -O2 -pthread %s -o %t
// RUN: %run %t | FileCheck %s
// CHECK: ==[[#CHILD:]]==ERROR: Backstop: return-address-mismatch on address
// CHECK: ==[[#CHILD]]==ABORTING
// CHECK-NEXT: child [[#CHILD]] ended with signal 6
// CHECK: ERROR: Backstop: return-address-mismatch on address
// CHECK: KILLED BY SIGABRT

#include "hijack.h"

#include <backstop/backstop.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

static pthread_barrier_t Step;

static int holdReport(const struct backstop_violation *Violation) {
  (void)Violation;
  pthread_barrier_wait(&Step);
  pthread_barrier_wait(&Step);
  return BACKSTOP_PRINT_REPORT;
}

static void *forkAndFail(void *Argument) {
  pthread_barrier_wait(&Step);
  if (!fork()) {
    __backstop_set_violation_handler(NULL);
    hijack();
  }
  int Status;
  pid_t Child = wait(&Status);
  fprintf(stderr, "child %d ended with signal %d\n", Child, WTERMSIG(Status));
  pthread_barrier_wait(&Step);
  return Argument;
}

int main(void) {
  pthread_t Thread;
  pthread_barrier_init(&Step, NULL, 2);
  __backstop_set_violation_handler(holdReport);
  pthread_create(&Thread, NULL, forkAndFail, NULL);
  hijack();
  return 0;
}
