// A child and a grandchild keep what mprotect gave to the pages of objects, and
// a handler can fork on a small alternate stack from malloc.
//
// RUN: %compile
// RUN: %every %t
// RUN: %t

#include "../Inputs/probe.h"

static char *Code, *Hidden;

static char *pageFor(size_t Size) {
  char *Start = malloc(Size);
  return Size < PAGE ? Start : (char *)pageOf((uintptr_t)Start + PAGE - 1);
}

static int protect(const char *Address, int Rights) {
  return mprotect((void *)pageOf((uintptr_t)Address), PAGE, Rights);
}

static void checkInChildren(int Depth) {
  ((void (*)(void))Code)();
  REQUIRE(faults(Hidden));
  if (!Depth)
    return;
  pid_t Child = fork();
  if (Child == 0) {
    checkInChildren(Depth - 1);
    REQUIRE(protect(Hidden, PROT_READ) == 0 && *Hidden == 7);
    _exit(0);
  }
  awaitSuccess(Child);
}

// NOLINTNEXTLINE(bugprone-signal-handler)
static void onSignal(int Signal) { checkInChildren(Signal == SIGUSR1); }

int main(void) {
  stack_t Stack = {malloc(16000), 0, 16000};
  struct sigaction Action = {.sa_handler = onSignal, .sa_flags = SA_ONSTACK};
  REQUIRE(!sigaltstack(&Stack, NULL) && !sigaction(SIGUSR1, &Action, NULL));
  for (size_t Size = 2000; Size <= 10000; Size += 8000) {
    // The objects in between keep the two off each other's pages under glibc.
    create(3 * PAGE, 0);
    *(Code = pageFor(Size)) = '\xc3';
    create(3 * PAGE, 0);
    *(Hidden = pageFor(Size)) = 7;
    create(3 * PAGE, 0);
    REQUIRE(protect(Code, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    REQUIRE(protect(Hidden, PROT_NONE) == 0);
    checkInChildren(2);
    raise(SIGUSR1);
  }
}
