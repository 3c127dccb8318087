// A handler and a stack that were set before the runtime started are taken over.
//
// RUN: %clang_splitstack -O2 %isolate -Wl,-z,now %s -o %t && %t

#include "Inputs/signals.h"

#include <backstop/backstop.h>

static char Alternate[65536];
static volatile int Calls;

static void count(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(isWithin(Context, Alternate, sizeof(Alternate)));
  // Without the runtime, the second frame would replace the first.
  if (++Calls == 2)
    __builtin_debugtrap();
}

// Runs before the mirror exists.
const char *__backstop_default_options(void) {
  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  handle(SIGTRAP, count, SA_ONSTACK | SA_NODEFER);
  Calls = 1;
  return "";
}

int main(void) {
  struct sigaction Now;
  REQUIRE(!sigaction(SIGTRAP, NULL, &Now) && Now.sa_sigaction == count);
  __builtin_debugtrap();
  REQUIRE(Calls == 3);
  return 0;
}
