// The allocator works, with threads and across fork, and still stops misuse
// under emulators and where all writable memory is charged. RLIMIT_DATA stands
// in for strict overcommit.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %clang_plain -O1 -fno-builtin -pthread %s -o %t.plain
// RUN: %t.plain | FileCheck %s --check-prefix=CONTROL
// RUN: prlimit --data=33554432 %heap %t 2>&1 | FileCheck %s
// RUN: %if gvisor %{ %gvisor %heap %t 2>&1 | FileCheck %s %}
// RUN: %if qemu-user %{ qemu-x86_64 %if preloaded %{ -E LD_PRELOAD=%heap_library %} \
// RUN:   %t 2>&1 | FileCheck %s %}
// RUN: %if valgrind %{ %heap valgrind -q --tool=none %t 2>&1 | FileCheck %s %}
//
// CHECK-NOT: Backstop
// CHECK:     the heap works
// CHECK:     ERROR: Backstop: {{heap-use-after-free|double-free}}
// CHECK:     misuse is stopped
// CONTROL:   misuse is missed

#include "../Inputs/exercise.h"

#include <signal.h>
#include <sys/resource.h>

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  Object Kept = create(100, 1);
  pthread_t Thread = startThread(churnBriefly, NULL);
  churn(1, 1000);
  joinThread(Thread);

  pid_t Child = fork();
  if (Child == 0) {
    verify(Kept);
    memset(Kept.Start, 2, Kept.Size);
    churn(2, 200);
    _exit(0);
  }
  awaitSuccess(Child);
  verify(Kept);
  dprintf(STDOUT_FILENO, "the heap works\n");

  Child = fork();
  if (Child == 0) {
    free(Kept.Start);
    // This hides the first free from glibc.
    memset(Kept.Start, 0, 16);
    free(Kept.Start);
    _exit(0);
  }
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child);
  dprintf(STDOUT_FILENO, "misuse is %s\n", Status ? "stopped" : "missed");
}
