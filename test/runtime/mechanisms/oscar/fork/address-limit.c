// A process that has used up its address space can still fork. The child and
// the grandchild get their own objects and pool, with what mprotect gave them,
// and no descriptor stays open.
//
// RUN: %link
// RUN: %every --linked %t
// RUN: %strict --linked %t shared-descriptors
// RUN: %linked %t no-files | FileCheck %s
//
// CHECK:      ERROR: Backstop: fork-failed
// CHECK-NEXT: HINT: raise ulimit -v
// CHECK:      EXITED WITH 0

#include "../Inputs/probe.h"

#include <backstop/pool.h>
#include <sched.h>
#include <sys/resource.h>

static Object All[1001];
static char *Hidden;

static int lowestFreeDescriptor(void) {
  const int Fd = dup(STDERR_FILENO);
  close(Fd);
  return Fd;
}

static void useUpAddresses(void) {
  for (size_t Size = 1024 * MIB; Size >= PAGE; Size /= 2)
    while (mmap(NULL, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED)
      continue;
}

static void checkInChildren(int Depth) {
  const int Lowest = lowestFreeDescriptor();
  useUpAddresses();
  pid_t Child = fork();
  REQUIRE(lowestFreeDescriptor() == Lowest && faults(Hidden));
  if (Child)
    awaitSuccess(Child);
  for (size_t I = 0; I < LENGTH(All); ++I)
    verify(All[I]);
  if (Child)
    return;
  for (size_t I = 0; I < LENGTH(All); ++I)
    memset(All[I].Start, ++All[I].Byte, All[I].Size);
  if (Depth)
    checkInChildren(Depth - 1);
  _exit(0);
}

int main(int Argc, char **Argv) {
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){256 * MIB, 256 * MIB}) == 0);
  char *Pool = __backstop_pool_memory(__backstop_pool_create(MIB));
  All[0] = (Object){memset(Pool + 3 * PAGE, 9, 5 * PAGE), 5 * PAGE, 9};
  for (size_t I = 1; I < LENGTH(All); ++I)
    All[I] = create(Sizes[I % 3], I % 200);
  // An object of this size shares its first page in no mode.
  Hidden = malloc(2000);
  REQUIRE(mprotect((void *)pageOf((uintptr_t)Hidden), PAGE, PROT_NONE) == 0);
  if (Argc == 1) {
    checkInChildren(1);
    return 0;
  }
  if (is(Argv[1], "shared-descriptors")) {
    const int Lowest = lowestFreeDescriptor();
    useUpAddresses();
    const pid_t Child =
        (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0);
    for (size_t I = 0; I < LENGTH(All); ++I)
      verify(All[I]);
    if (Child == 0)
      _exit(0);
    REQUIRE(lowestFreeDescriptor() == Lowest);
    awaitSuccess(Child);
    return 0;
  }
  // The parent must not be sent SIGXFSZ.
  REQUIRE(is(Argv[1], "no-files"));
  REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){PAGE, PAGE}) == 0);
  useUpAddresses();
  pid_t Child = fork();
  if (Child == 0)
    _exit(0);
  REQUIRE(WTERMSIG(awaitStatus(Child)) == SIGABRT);
}
