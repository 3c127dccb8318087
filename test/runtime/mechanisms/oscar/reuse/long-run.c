// Threads that come and go, and forks, get through many times the arena's
// addresses. Live objects are unharmed, and freed ones that are still pointed
// to stay inaccessible.
//
// RUN: %compile
// RUN: %every:oscar_arena_mb=128 %t
// RUN: %oscar:oscar_arena_mb=128:verbosity=1 %t | FileCheck %s
// CHECK-COUNT-3: a scan has found {{[1-9][0-9]*}} MiB of addresses to reuse
// CHECK:         EXITED WITH 0

#include "../Inputs/probe.h"

#include <sched.h>

// Oscar counts the processors as it starts, and makes more heaps for more. Each
// heap that a thread has used holds on to a part of this small arena.
static void restartOnTwoProcessors(char **Argv) {
  cpu_set_t Allowed;
  REQUIRE(sched_getaffinity(0, sizeof(Allowed), &Allowed) == 0);
  if (CPU_COUNT(&Allowed) <= 2)
    return;
  for (int I = 0; CPU_COUNT(&Allowed) > 2; ++I)
    CPU_CLR(I, &Allowed);
  REQUIRE(sched_setaffinity(0, sizeof(Allowed), &Allowed) == 0);
  REQUIRE(execv(Argv[0], Argv) == 0);
}

static void *work(void *Seed) {
  churn((uintptr_t)Seed, 2500);
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 1);
  restartOnTwoProcessors(Argv);
  Object Kept[SizeCount], Freed[SizeCount];
  for (int I = 0; I < SizeCount; ++I) {
    Kept[I] = create(Sizes[I], I);
    destroy(Freed[I] = create(Sizes[I], I));
  }
  for (uintptr_t Round = 0; Round < 6; ++Round) {
    pthread_t Threads[3];
    for (size_t I = 0; I < LENGTH(Threads); ++I)
      Threads[I] = startThread(work, (void *)(3 * Round + I));
    pid_t Child = fork();
    if (Child == 0) {
      for (int I = 0; I < 200; ++I)
        free(malloc(MIB));
      for (int I = 0; I < SizeCount; ++I)
        destroy(Kept[I]);
      _exit(0);
    }
    awaitSuccess(Child);
    for (size_t I = 0; I < LENGTH(Threads); ++I)
      joinThread(Threads[I]);
  }
  // In shared mode the first two lie beside a survivor.
  for (int I = 0; I < SizeCount; ++I) {
    verify(Kept[I]);
    REQUIRE(faults(Freed[I].Start) ||
            (I < 2 && strstr(getenv("BACKSTOP_OPTIONS"), "=shared")));
  }
}
