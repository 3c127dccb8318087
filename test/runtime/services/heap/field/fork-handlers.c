// Fork handlers may allocate, wherever they stand among the allocator's own:
// those registered before it starts run while it is prepared for the fork. What
// a handler writes in the child stays in the child.
//
// RUN: %clang_plain -O1 -fno-builtin -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %clang_heap -O1 -fno-builtin -pthread %s %t.so -o %t
// RUN: %run %heap %t | FileCheck %s
// CHECK:      child: 4 prepared, 4 finished
// CHECK-NEXT: parent: 4 prepared, 4 finished
// CHECK-NEXT: EXITED WITH 0

#include "../Inputs/exercise.h"

void registerHandlers(void);
void printCounts(const char *Process);

#ifdef LIBRARY

static Object Held[4][2];
static int Prepared, Finished;

static void prepare(void) {
  churn(Prepared, 1000);
  Held[Prepared][0] = create(100, 1);
  Held[Prepared++][1] = create(2 * MIB, 2);
}

static void finish(void) {
  for (int I = 0; I < 2; ++I) {
    Object Old = Held[Finished][I];
    verify(Old);
    memset(Old.Start, 0, Old.Size);
    free(Old.Start);
  }
  churn(++Finished, 1000);
}

__attribute__((constructor)) void registerHandlers(void) {
  REQUIRE(pthread_atfork(prepare, finish, finish) == 0);
}

void printCounts(const char *Process) {
  printf("%s: %d prepared, %d finished\n", Process, Prepared, Finished);
}

#else

static void (*const Earliest)(void)
    __attribute__((section(".preinit_array"), used)) = registerHandlers;

__attribute__((constructor)) static void early(void) { registerHandlers(); }

int main(void) {
  // The allocator may take no locks until there has been a second thread.
  joinThread(startThread(churnBriefly, NULL));
  registerHandlers();
  pid_t Child = fork();
  if (Child != 0)
    awaitSuccess(Child);
  joinThread(startThread(churnBriefly, NULL));
  printCounts(Child ? "parent" : "child");
}

#endif
