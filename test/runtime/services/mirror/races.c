// One thread acts between two system calls that the runtime makes in another.
// A seccomp listener holds the second call back meanwhile.
//
// REQUIRES: seccomp-listener
// DEFINE: %{run} = timeout -s KILL 60 prlimit --stack=8388608 %t
// RUN: %clang_plain -O1 %s -o %t && %hijacked %{run} shrink
// RUN: %clang_shadowstack -O1 %s -o %t && %caught %{run} shrink
// RUN: %if lock-8mb %{ %caught prlimit --memlock=8388608 %{run} lock %}

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/filter.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { MiB = 1 << 20 };

static _Atomic int Listener = -1, IsListening, IsLimited;

static void holdBack(int Number) {
  struct sock_filter Code[] = {LOAD(nr), SKIP_UNLESS(Number, 1),
                               DECIDE(SECCOMP_RET_USER_NOTIF),
                               DECIDE(SECCOMP_RET_ALLOW)};
  REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  Listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                          SECCOMP_FILTER_FLAG_NEW_LISTENER,
                          &(struct sock_fprog){4, Code});
  REQUIRE(Listener >= 0);
}

static __u64 awaitCall(void) {
  IsListening = 1;
  while (Listener < 0)
    usleep(1000);
  struct seccomp_notif Call = {0};
  REQUIRE(!ioctl(Listener, SECCOMP_IOCTL_NOTIF_RECV, &Call));
  return Call.id;
}

static void allow(__u64 Call) {
  struct seccomp_notif_resp Reply = {.id = Call,
                                     .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  REQUIRE(!ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Reply));
}

// A thread goes deeper into its stack while the mirror shrinks.

__attribute__((noinline)) static long step(void) {
  char Frame[32 << 10];
  volatile size_t Size = 1; // It might overflow, so the frame is protected.
  memset(Frame, 1, Size);
  const __u64 Call = awaitCall();
  const int IsLast = IsLimited;
  allow(Call);
  return IsLast ? 0 : step() + Frame[0];
}

static void *descendInSteps(void *Argument) {
  step();
  return Argument;
}

static void shrinkInSteps(void) {
  holdBack(SYS_mmap);
  REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){1L << 32, 1L << 32}));
  IsLimited = 1;
  syscall(SYS_mmap, 0L, 0L, 0L, 0L, 0L, 0L);
}

// Two threads map the same slots, while new mappings are locked.

static char *Stacks;

void callOn(char *Top, void (*Function)(void));
__asm__(".pushsection .text; callOn: push %rbp; mov %rsp, %rbp; mov %rdi, %rsp;"
        "call *%rsi; leave; ret; .popsection");

static void work(void) { REQUIRE(descend(1) == 1); }

static void *overtake(void *Argument) {
  __u64 Call = awaitCall();
  callOn(Stacks + 16L * MiB, work);
  for (;; Call = awaitCall())
    allow(Call);
  return Argument;
}

static void mapSlowly(void) {
  // This address makes the mirror shrink.
  Stacks = mmap((void *)0x400000000000, 32L * MiB, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Stacks != MAP_FAILED && !mlockall(MCL_FUTURE));
  holdBack(SYS_mremap);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstack(&Attributes, Stacks + 15L * MiB, MiB / 4);
  runThread(exerciseThread, &Attributes);
}

int main(int Argc, char **Argv) {
  const int Shrinks = is(Argv[1], "shrink");
  pthread_t Other;
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 64L * MiB);
  REQUIRE(!pthread_create(&Other, &Attributes,
                          Shrinks ? descendInSteps : overtake, NULL));
  while (!IsListening)
    usleep(1000);
  if (Shrinks) {
    shrinkInSteps();
    REQUIRE(!pthread_join(Other, NULL));
  } else {
    mapSlowly();
  }
  exercise();
  return 0;
}
