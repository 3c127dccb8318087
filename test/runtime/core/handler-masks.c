// signal() puts the signal into its handler's mask, as libc's does.
//
// RUN: %clang_splitstack -O1 %s -o %t
// RUN: %run %t | FileCheck %s
// CHECK: in the mask: 1
// CHECK: EXITED WITH 0

#include <signal.h>
#include <stdio.h>

static void doNothing(int Signal) { (void)Signal; }

int main(void) {
  struct sigaction Action;
  signal(SIGUSR2, doNothing);
  sigaction(SIGUSR2, NULL, &Action);
  printf("in the mask: %d\n", sigismember(&Action.sa_mask, SIGUSR2));
}
