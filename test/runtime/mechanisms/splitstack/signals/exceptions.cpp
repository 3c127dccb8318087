// An exception leaves a handler, whatever has become of its copy of the context.
//
// RUN: %clangxx_plain -O2 %s -o %t && %t
// RUN: %run %t overwrite | FileCheck %s --check-prefix=CONTROL
// CONTROL: KILLED BY
// RUN: %clangxx_splitstack -O2 %isolate %s -o %t && %t && %t overwrite
// RUN: %clangxx_splitstack -O0 -static %s -o %t && %t && %t overwrite
// RUN: %if llvm-libunwind %{ %clangxx_splitstack -O2 %s -l:libunwind.so.1 -o %t && %t && %t overwrite %}

#include "Inputs/signals.h"

static bool Overwrites;
static int Destroyed;
static char Alternate[65536];

static void translate(int Signal, siginfo_t *Info, void *Context) {
  if (Overwrites)
    for (int Register : (int[]){REG_RIP, REG_RSP, REG_R14})
      registersOf(Context)[Register] = 8;
  throw Signal;
}

// Clang expects exceptions only from calls, and only if it cannot see the
// callee.
static volatile int *volatile Nowhere;
static void load() { *Nowhere = 0; }
static void (*volatile Load)() = load;

static void guarded() {
  struct Guard {
    ~Guard() { ++Destroyed; }
  } Local;
  nest(3, Load);
}

static int caught(int Flags) {
  handle(SIGSEGV, translate, SA_NODEFER | Flags);
  try {
    nest(3, guarded);
  } catch (int Signal) {
    return Signal;
  }
  return 0;
}

int main(int Argc, char **Argv) {
  Overwrites = Argc > 1;
  const stack_t Stack = {Alternate, 0, sizeof(Alternate)};
  REQUIRE(!sigaltstack(&Stack, nullptr));
  REQUIRE(caught(0) == SIGSEGV && caught(SA_ONSTACK) == SIGSEGV);
  REQUIRE(Destroyed == 2 && nest(10, nullptr) == 10);
}
