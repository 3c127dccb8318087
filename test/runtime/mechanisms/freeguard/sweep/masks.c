// A call that sets its own signal mask ends for each of the program's signals,
// and for no stop, even where /proc cannot say what the thread is doing. Its
// handlers can be stopped too, and the mask is as before once it has returned.
//
// RUN: %compile
// RUN: %sweep:verbosity=1 %t | FileCheck %s
// RUN: %backstop_clang -fsanitize=freeguard -fsanitize-freeguard-sweep -static \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.static
// RUN: %run BACKSTOP_OPTIONS=verbosity=1 %t.static | FileCheck %s
// RUN: %backstop_clang -fsanitize=shadowstack,freeguard -fsanitize-freeguard-sweep \
// RUN:   -static -O1 -fno-builtin -pthread %s -o %t.static
// RUN: %run BACKSTOP_OPTIONS=verbosity=1 %t.static | FileCheck %s
// RUN: %backstop_clang -fsanitize=splitstack,freeguard -fsanitize-freeguard-sweep \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.split
// RUN: %run BACKSTOP_OPTIONS=verbosity=1 %t.split | FileCheck %s
// CHECK-NOT: not reused
// CHECK:     EXITED WITH 0

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

enum { Calls = 7, Rounds = 20 * Calls };

static int Set, Handled, Returned;

static uint64_t currentMask(void) {
  uint64_t Mask;
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &Mask, 8) == 0);
  return Mask;
}

static void onSignal(int Signal) {
  (void)Signal;
  REQUIRE(!(currentMask() >> 32 & 1));
  __atomic_fetch_add(&Handled, 1, __ATOMIC_RELAXED);
}

static long waitBy(int Call, const sigset_t *Mask) {
  struct epoll_event Event;
  switch (Call) {
  case 0:
    return sigsuspend(Mask);
  case 1:
    return ppoll(NULL, 0, NULL, Mask);
  case 2:
    return pselect(0, NULL, NULL, NULL, NULL, Mask);
  case 3:
    return epoll_pwait(Set, &Event, 1, 1000000, Mask);
  case 4:
    return syscall(SYS_rt_sigsuspend, Mask, 8);
  case 5:
    return syscall(SYS_pselect6, 0, NULL, NULL, NULL, NULL,
                   (uintptr_t[]){(uintptr_t)Mask, 8});
  default:
    return sigpause(SIGUSR1);
  }
}

static void *awaitSignals(void *Unused) {
  sigset_t Mask;
  sigemptyset(&Mask);
  sigaddset(&Mask, SIGUSR2);
  const uint64_t Before = currentMask();
  for (int I = 0; I < Rounds; ++I) {
    REQUIRE(waitBy(I % Calls, &Mask) == -1 && errno == EINTR);
    REQUIRE(__atomic_load_n(&Handled, __ATOMIC_RELAXED) == I + 1);
    REQUIRE(currentMask() == Before);
    __atomic_store_n(&Returned, I + 1, __ATOMIC_RELAXED);
  }
  return Unused;
}

int main(void) {
  alarm(120);
  sigset_t Blocked;
  sigemptyset(&Blocked);
  sigaddset(&Blocked, SIGUSR1);
  sigprocmask(SIG_BLOCK, &Blocked, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = onSignal}, NULL);
  Set = epoll_create1(0);
  const pthread_t Thread = startThread(awaitSignals, NULL);
  // No file can be opened from here on.
  REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
  for (int I = 0; I < Rounds; ++I) {
    usleep(200);
    malloc_trim(0);
    pthread_kill(Thread, SIGUSR1);
    malloc_trim(0);
    while (__atomic_load_n(&Returned, __ATOMIC_RELAXED) == I)
      sched_yield();
  }
  joinThread(Thread);
}
