// The shadow of a fibre's stack goes when the stack is freed, although Oscar
// gives no later stack the same address. That of a live stack stays, even if
// the program has mapped it among the heap's dead addresses.
//
// HEAPS: linked
// DEFINE: %{flags} =
// DEFINE: %{check} = %clang_heap -O1 -fno-builtin %{flags} %s -o %t && %t
// REDEFINE: %{flags} = -fsanitize=shadowstack
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=shadowstack %traditional
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack
// RUN: %{check}

#include "../Inputs/exercise.h"

#include <sys/mman.h>
#include <ucontext.h>

static ucontext_t Main, Brief, Waiting[2];

static void finish(void) { REQUIRE(getpid() > 0); }

static void suspend(int Index) {
  REQUIRE(swapcontext(&Waiting[Index], &Main) == 0);
}

static void start(ucontext_t *Fibre, void (*Body)(void), void *Stack,
                  size_t Size) {
  REQUIRE(Stack && getcontext(Fibre) == 0);
  Fibre->uc_stack = (stack_t){Stack, 0, Size};
  Fibre->uc_link = &Main;
  makecontext(Fibre, Body, 1, Fibre == &Waiting[1]);
  REQUIRE(swapcontext(&Main, Fibre) == 0);
}

static void runFibres(int Count, size_t Size) {
  for (int I = 0; I < Count; ++I) {
    void *Stack = malloc(Size);
    start(&Brief, finish, Stack, Size);
    free(Stack);
  }
}

static void runAll(int Count) {
  runFibres(Count, 12 * KIB);
  runFibres(Count, 64 * KIB);
  runFibres(Count, 300 * KIB);
}

int main(void) {
  start(&Waiting[0], (void (*)(void))suspend, malloc(64 * KIB), 64 * KIB);
  void *Freed = malloc(2 * MIB);
  free(Freed);
  // The kernel takes the hint only if the allocator has unmapped the object.
  void *Own = mmap(Freed, 64 * KIB, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  start(&Waiting[1], (void (*)(void))suspend, Own, 64 * KIB);

  runAll(500);
  const size_t Before = memoryInUse();
  const size_t SizeBefore = procBytes("/proc/self/status", "\nVmSize:");
  runAll(2000);
  requireMemoryBelow(Before + 4 * MIB);
  REQUIRE(procBytes("/proc/self/status", "\nVmSize:") < SizeBefore + 128 * MIB);
  for (int I = 0; I < 2; ++I)
    REQUIRE(swapcontext(&Main, &Waiting[I]) == 0);
}
