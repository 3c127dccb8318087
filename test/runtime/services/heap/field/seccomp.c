// A sandbox that is entered after start-up refuses to install or remove guard
// markers, some of which are in place by then. The heap works, and a large
// object is still inaccessible once freed.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %run %heap %t EPERM | FileCheck %s
// RUN: %run %heap %t EINVAL | FileCheck %s
// CHECK:     the heap works
// CHECK-NOT: survived
// CHECK:     KILLED BY {{SIGSEGV|SIGABRT}}

#include "../Inputs/exercise.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { GuardInstall = 102, GuardRemove = 103, Count = 10000 };

static Object Objects[Count];

#define LOAD(Field)                                                            \
  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, Field))
#define IF_EQUAL(Value, Then, Else)                                            \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Value, Then, Else)

static void refuseGuardAdvice(int Error) {
  struct sock_filter Code[] = {
      LOAD(nr),
      IF_EQUAL(SYS_process_madvise, 4, 0),
      IF_EQUAL(SYS_madvise, 0, 4),
      LOAD(args[2]),
      IF_EQUAL(GuardInstall, 1, 0),
      IF_EQUAL(GuardRemove, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | Error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog Filter = {sizeof(Code) / sizeof(*Code), Code};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0);
  REQUIRE(madvise(NULL, 0, GuardInstall) == -1 && errno == Error);
  REQUIRE(madvise(NULL, 0, GuardRemove) == -1 && errno == Error);
}

static void replaceEvery(int Step, uint64_t Seed) {
  for (int I = 0; I < Count; I += Step) {
    destroy(Objects[I]);
    Objects[I] = (Object){0};
  }
  for (int I = 0; I < Count; I += Step)
    Objects[I] = createRandom(&Seed);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  replaceEvery(2, 0);
  churn(0, 5000);

  refuseGuardAdvice(strcmp(Argv[1], "EPERM") == 0 ? EPERM : EINVAL);
  errno = 0;
  replaceEvery(1, 1);
  replaceEvery(1, 2);
  REQUIRE(errno == 0);
  joinThread(startThread(churnBriefly, NULL));
  puts("the heap works");
  fflush(stdout);

  Object Large = create(2 * MIB, 1);
  destroy(Large);
  *(volatile unsigned char *)Large.Start = 2;
  puts("survived");
}
