// Another library's constructor calls this one before its own has run. It
// starts a thread that goes deep, and leaves a fibre suspended until main.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_plain -O2 -fPIC -shared -DCALLER %s -o caller.so
// RUN: %clang_plain -O2 -DHOST %s -o open
// DEFINE: %{build} = -O2 -fPIC -shared %s -Wl,--no-as-needed ./caller.so -o a.so
// RUN: %clang_plain %{build} && %hijacked ./open
// RUN: %clang_shadowstack %{build} && %caught ./open && %caught env LD_PRELOAD=./a.so ./open
// RUN: %clang_shadowstack -static-libsan %{build} && %caught ./open
// RUN: %clang_splitstack %{build} && env HIJACK=1 ./open | FileCheck %s --implicit-check-not=HIJACKED
// RUN: env HIJACK=1 LD_PRELOAD=./a.so ./open | FileCheck %s --implicit-check-not=HIJACKED
// CHECK: works

#include "Inputs/exercise.h"

#include <dlfcn.h>
#include <ucontext.h>

void begin(void);

#if defined(HOST)
int main(void) {
  void *Library = dlopen("./a.so", RTLD_NOW);
  REQUIRE(Library);
  ((void (*)(void))dlsym(Library, "finish"))();
  return 0;
}
#elif defined(CALLER)
__attribute__((constructor)) static void construct(void) { begin(); }
#else
static ucontext_t Home, Fibre;

static void *goDeep(void *Argument) {
  return descend(400) == 400 ? Argument : NULL;
}

static void suspend(void) {
  REQUIRE(!swapcontext(&Fibre, &Home));
  REQUIRE(descend(1) == 1);
}

void begin(void) {
  static char Stack[64 << 10];
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof(Stack)};
  Fibre.uc_link = &Home;
  makecontext(&Fibre, suspend, 0);
  REQUIRE(!swapcontext(&Home, &Fibre));

  pthread_attr_t Attr;
  pthread_attr_init(&Attr);
  pthread_attr_setstacksize(&Attr, 4 << 20);
  runThread(goDeep, &Attr);
}

void finish(void) {
  REQUIRE(!swapcontext(&Home, &Fibre));
  exercise();
}
#endif
