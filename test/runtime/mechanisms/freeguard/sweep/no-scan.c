// Where a scan cannot work, no address is reused, the memory goes back all the
// same, and nothing hangs. Where it can, addresses are reused. The argument is
// the obstacle.
//
// RUN: %compile -Wl,-z,now
// RUN: %sweep:verbosity=1 %t blocked | FileCheck %s --check-prefixes=CHECK,BLOCKED
// RUN: %sweep:verbosity=1 %t sandbox | FileCheck %s --check-prefixes=CHECK,SANDBOX
// RUN: %sweep:verbosity=1 prlimit --as=268435456 %t sandbox | FileCheck %s --check-prefixes=CHECK,SANDBOX
// BLOCKED: not reused for now, because a thread does not stop
// SANDBOX: not reused for now, because the threads cannot be listed
// CHECK:      kept
// CHECK-NEXT: memory is bounded
// BLOCKED:    then reused
// CHECK:      EXITED WITH 0
//
// RUN: %sweep %t none | FileCheck %s --check-prefix=WORKS
// RUN: %sweep %t fork | FileCheck %s --check-prefix=WORKS
// RUN: %sweep %t ring | FileCheck %s --check-prefix=WORKS
// RUN: %sweep %t orphan | FileCheck %s --check-prefix=WORKS
// RUN: %sweep %t descriptors | FileCheck %s --check-prefix=WORKS
// WORKS:      reused
// WORKS-NEXT: memory is bounded
// WORKS-NEXT: EXITED WITH 0

#include "../Inputs/sweep.h"

#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static pthread_barrier_t Barrier;

static void *blockAllSignals(void *Unused) {
  uint64_t All = ~(uint64_t)0, Old;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &All, &Old, sizeof(All));
  pthread_barrier_wait(&Barrier);
  pthread_barrier_wait(&Barrier);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Old, NULL, sizeof(All));
  return Unused;
}

static void *sleepForEver(void *Unused) {
  pause();
  return Unused;
}

// As OpenSSH's does, this refuses files and kills for the probes.
static void enterSandbox(void) {
  struct sock_filter Code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_msync, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog Filter = {sizeof(Code) / sizeof(*Code), Code};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0);
}

static void observe(void) {
  makeStale(2000);
  say(isReused() ? "reused" : "kept");
  // More passes than the limit on addresses allows.
  for (int I = 0; I < 20000; ++I)
    passObject(20000);
  struct rusage Used;
  getrusage(RUSAGE_SELF, &Used);
  say(Used.ru_maxrss * KIB < 40 * MIB ? "memory is bounded" : "memory grows");
}

static void *observeAlone(void *Main) {
  joinThread(*(pthread_t *)Main);
  observe();
  exit(0);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  const char *Obstacle = Argv[1];
  if (strcmp(Obstacle, "blocked") == 0) {
    pthread_barrier_init(&Barrier, NULL, 2);
    const pthread_t Thread = startThread(blockAllSignals, NULL);
    pthread_barrier_wait(&Barrier);
    observe();
    pthread_barrier_wait(&Barrier);
    joinThread(Thread);
    malloc_trim(0);
    makeStale(4000);
    say(isReused() ? "then reused" : "still kept");
    return 0;
  }
  if (strcmp(Obstacle, "sandbox") == 0) {
    enterSandbox();
  } else if (strcmp(Obstacle, "fork") == 0) {
    startThread(sleepForEver, NULL);
    malloc_trim(0);
    const pid_t Child = fork();
    if (Child) {
      awaitSuccess(Child);
      return 0;
    }
    startThread(sleepForEver, NULL);
  } else if (strcmp(Obstacle, "ring") == 0) {
    // This makes a thread of the kernel's, if io_uring is allowed.
    struct io_uring_params Parameters = {.flags = IORING_SETUP_SQPOLL,
                                         .sq_thread_idle = 1};
    syscall(SYS_io_uring_setup, 4, &Parameters);
  } else if (strcmp(Obstacle, "orphan") == 0) {
    static pthread_t Main;
    Main = pthread_self();
    startThread(observeAlone, &Main);
    pthread_exit(NULL);
  } else if (strcmp(Obstacle, "descriptors") == 0) {
    startThread(sleepForEver, NULL);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
  }
  observe();
}
