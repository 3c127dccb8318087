// Other mechanisms link stand-ins for sigsuspend and its kin into every static
// program. Its constants are revealed only if it calls one.
//
// DEFINE: %{link} = %clang_xom -O1 -static %s -o %t \
// DEFINE:   -Wl,--wrap=__backstop_xom_expect_lost_faults_v1
// RUN: %{link} -fsanitize=freeguard && %t | FileCheck %s
// RUN: %{link} -fsanitize=shadowstack && %t | FileCheck %s
// RUN: %{link} -fsanitize=shadowstack,oscar -fuse-ld=lld && %t | FileCheck %s
// CHECK: revealed: 0 before, 1 after
//
// Without a stand-in, the reference is all that shows.
// RUN: %{link} && %t | FileCheck %s --check-prefix=ALONE
// ALONE: revealed: 1 before

#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>
#include <stdio.h>

static volatile int IsRevealed;

void __wrap___backstop_xom_expect_lost_faults_v1(void) { IsRevealed = 1; }

int main(void) {
  const int Before = IsRevealed;
  sigset_t Mask;
  sigfillset(&Mask);
  ppoll(NULL, 0, &(struct timespec){0, 0}, &Mask);
  printf("revealed: %d before, %d after\n", Before, IsRevealed);
}
