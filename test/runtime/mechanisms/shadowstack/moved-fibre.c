// A fibre with protected frames moves to a thread that has no %gs base, since
// it is older than the library. The report names that, and the remedy works.
//
// RUN: %clang_plain -O2 %s -o %t
// RUN: %clang_shadowstack -O2 -fPIC -shared %S/Inputs/library.c -o %t.so
// RUN: env BACKSTOP_OPTIONS=symbolize=0 not --crash %t %t.so 2>&1 | FileCheck %s
// RUN: env LD_PRELOAD=%t.so %t %t.so
// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: HINT: this thread has no %gs base: {{.*}}fibre{{.*}}Load the library before

#include "Inputs/exercise.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <ucontext.h>

enum { StackSize = 256 << 10 };

static ucontext_t Home, Fibre;
static void (*Call)(void (*)(void));
static sem_t Suspended;

static void suspend(void) { swapcontext(&Fibre, &Home); }
static void run(void) { Call(suspend); }

static void *resume(void *Argument) {
  REQUIRE(!sem_wait(&Suspended) && !swapcontext(&Home, &Fibre));
  return Argument;
}

int main(int Argc, char **Argv) {
  pthread_t Older;
  sem_init(&Suspended, 0, 0);
  REQUIRE(Argc == 2 && !pthread_create(&Older, NULL, resume, NULL));
  void *Library = dlopen(Argv[1], RTLD_NOW);
  REQUIRE(Library);
  Call = dlsym(Library, "libraryCall");

  // On the main stack, so that half its address lies in the mirror.
  char Stack[StackSize];
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre.uc_link = &Home;
  makecontext(&Fibre, run, 0);
  swapcontext(&Home, &Fibre);
  sem_post(&Suspended);
  return pthread_join(Older, NULL);
}
