// Beside each of the other mechanisms, a scan finds pointers on the stacks of
// two threads, a child gets its own heap, and a stale access is reported.
//
// DEFINE: %{flags} =
// DEFINE: %{check} = %link %{flags} && \
// DEFINE:   %linked:oscar_arena_mb=64:oscar_history=100000 %t | FileCheck %s
//
// REDEFINE: %{flags} = -fsanitize=shadowstack
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=shadowstack -fno-pie -no-pie
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=shadowstack %traditional -static
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack %isolate
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack %isolate -fno-pie -no-pie
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=xom
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=xom,diversify -fno-pie -no-pie
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=diversify -fsanitize-diversify-returns=xor
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack,hide-code-pointers %isolate -shared-libsan
// RUN: %{check}
//
// CHECK:      scanned
// CHECK-NEXT: forked
// CHECK:      ERROR: Backstop: heap-use-after-free
// CHECK-NEXT: READ 0 bytes into the 24-byte object
// CHECK-NEXT: #0
// CHECK-NEXT: #1
// CHECK:      freed by thread T0 here:
// CHECK-NEXT: #0
// CHECK:      KILLED BY SIGABRT

#include "Inputs/reuse.h"

// The history makes each allocation slow. Steps of this size still reach the
// stale address, which has 3 MiB of freed memory or more on each side.
enum { Step = 2 * MIB };

static pthread_barrier_t Barrier;

static void *hold(void *Unused) {
  void *volatile Stale = reveal(makeStale());
  pthread_barrier_wait(&Barrier);
  pthread_barrier_wait(&Barrier);
  REQUIRE(faults(Stale));
  return Unused;
}

int main(void) {
  pthread_barrier_init(&Barrier, NULL, 2);
  pthread_t Thread = startThread(hold, NULL);
  pthread_barrier_wait(&Barrier);
  REQUIRE(!isReusedBy(Step, Latest, 2));
  pthread_barrier_wait(&Barrier);
  joinThread(Thread);
  void *volatile Stale = reveal(makeStale());
  REQUIRE(!isReusedBy(Step, Latest, 2) && faults(Stale));
  say("scanned");

  Object Own = create(24, 1);
  pid_t Child = fork();
  if (Child == 0) {
    verify(Own);
    memset(Own.Start, 2, Own.Size);
    _exit(!faults(Stale));
  }
  awaitSuccess(Child);
  say("forked");
  destroy(Own);
  return peek(Own.Start);
}
