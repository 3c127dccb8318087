// A scheduler that copies stacks moves the tasks' return addresses with them.
//
// RUN: %clang_plain -O2 -fPIC -shared -I%root/runtime/include %S/Inputs/copier.c -o %t.so
// RUN: %clang_plain -O2 -I%root/runtime/include %s %t.so -o %t.plain && %hijacked %t.plain tasks
//
// DEFINE: %{stop} = env BACKSTOP_OPTIONS=symbolize=0 not --crash
// DEFINE: %{check} = %caught %t tasks && %t threads && %t nested && \
// DEFINE:   env UNAWARE=1 %{stop} %t tasks 2>&1 | FileCheck %s --check-prefix=UNAWARE && \
// DEFINE:   %{stop} %t overwritten 2>&1 | FileCheck %s --check-prefix=OVERWRITTEN && \
// DEFINE:   %{stop} %t released 2>&1 | FileCheck %s --check-prefix=HANDLE && \
// DEFINE:   %{stop} %t forged 2>&1 | FileCheck %s --check-prefix=HANDLE && \
// DEFINE:   %{stop} %t moved 2>&1 | FileCheck %s --check-prefix=MOVED
// RUN: %clang_shadowstack -O2 %s %t.so -o %t && %{check}
// RUN: %caught prlimit --as=1000000000 %t tasks
// RUN: %clang_shadowstack %traditional -O2 %s %t.so -o %t && %{check}
//
// The scheduler may be protected too, and by the other layout.
// RUN: %clang_shadowstack %traditional -O0 -c %S/Inputs/copier.c -o %t.o
// RUN: %clang_shadowstack -O2 %s %t.o -static -o %t && %caught %t tasks
//
// UNAWARE: ERROR: Backstop: return-address-mismatch
// UNAWARE: HINT: {{.*}}copies stacks{{.*}}__backstop_save_return_addresses
// OVERWRITTEN: ERROR: Backstop: return-address-mismatch
// HANDLE: ERROR: Backstop: bad-stack-copy: {{.*}} names no saved return addresses
// MOVED: ERROR: Backstop: bad-stack-copy: {{.*}} cannot be restored to
//
// Under another mechanism there is nothing to save.
// RUN: %backstop_clang -fsanitize=freeguard -I%inputs -O2 %s %t.so -o %t && %hijacked %t tasks && %t empty

#include "Inputs/copier.h"
#include "Inputs/shadow.h"

#include <backstop/backstop.h>

#pragma weak __backstop_return_addresses_size
#pragma weak __backstop_save_return_addresses
#pragma weak __backstop_restore_return_addresses
#pragma weak __backstop_release_return_addresses

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

// Each task calls from a place of its own, so that their slots differ.
SUBJECT int dive(int Task, int Depth) {
  if (!Depth) {
    yield();
    return 0;
  }
  if (Task == 0)
    return dive(0, Depth - 1) + 1;
  if (Task == 1)
    return dive(1, Depth - 1) + 2;
  return dive(Task, Depth - 1) + 3;
}

static void work(int Task) {
  for (int Depth = 0; Depth < 600; Depth += 23 + Task)
    REQUIRE(dive(Task, Depth) == Depth * (Task + 1));
}

static void workAndExercise(int Task) {
  work(Task);
  exercise();
}

static void *share(void *Body) {
  char *Stack = malloc(SharedSize);
  REQUIRE(Stack);
  schedule(Stack, (void (*)(int))Body);
  free(Stack);
  return NULL;
}

// Released copies are reused: without that, these would take over 100 MiB.
static void shareInThreads(void) {
  for (int Round = 0; Round < 10; ++Round) {
    pthread_t Threads[4];
    for (int I = 0; I < 4; ++I)
      REQUIRE(!pthread_create(&Threads[I], NULL, share, (void *)work));
    for (int I = 0; I < 4; ++I)
      REQUIRE(!pthread_join(Threads[I], NULL));
  }
  REQUIRE(statusField("VmRSS:") < 48 << 10);
}

// A copy holds what the calls pushed, and not what the stack holds by then.
SUBJECT void overwriteAndYield(int Task) {
  if (Task == 1)
    OVERWRITE_RETURN_ADDRESS();
  yield();
}

// As under greenlet, the range lies on the thread's own stack, and protected
// frames are live below it when it is restored.
static char *Low, *High;
static backstop_return_addresses Saved;

SUBJECT void restoreFromBelow(void) {
  __backstop_restore_return_addresses(Saved, Low, High - Low);
}

SUBJECT void saveOnly(void) {
  Low = __builtin_frame_address(0);
  REQUIRE(__backstop_return_addresses_size(Low, High - Low) > 0);
  Saved = __backstop_save_return_addresses(Low, High - Low);
}

SUBJECT void nest(int Depth) {
  if (Depth) {
    nest(Depth - 1);
    return;
  }
  saveOnly();
  // From here the range's lowest slot belongs to an expired call.
  Low += 16;
  __backstop_release_return_addresses(Saved);
  Saved = __backstop_save_return_addresses(Low, High - Low);
  for (int I = 0; I < 2; ++I)
    restoreFromBelow();
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  High = __builtin_frame_address(0);
  if (is(Argv[1], "tasks")) {
    share((void *)workAndExercise);
  } else if (is(Argv[1], "threads")) {
    shareInThreads();
  } else if (is(Argv[1], "overwritten")) {
    share((void *)overwriteAndYield);
  } else if (is(Argv[1], "nested")) {
    nest(40);
  } else if (is(Argv[1], "empty")) {
    REQUIRE(!__backstop_return_addresses_size(High - 256, 256));
    REQUIRE(!__backstop_save_return_addresses(High - 256, 256));
  } else {
    saveOnly();
    if (is(Argv[1], "released"))
      __backstop_release_return_addresses(Saved);
    if (is(Argv[1], "forged"))
      Saved = (backstop_return_addresses)High;
    if (is(Argv[1], "moved"))
      Low -= 16;
    restoreFromBelow();
  }
  return 0;
}
