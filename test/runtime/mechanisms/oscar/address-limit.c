// Under a limit on address space, small objects come to share pages. A freed one
// is then not replaced while it is accessible, and when most objects have gone,
// new ones fault at their free again.
//
// RUN: %compile
// DEFINE: %{limited} = prlimit --as=67108864 %t
// RUN: %oscar %{limited} | FileCheck %s
// RUN: %oscar:oscar_mode=shared %{limited} | FileCheck %s --check-prefix=SHARED
// RUN: %oscar:oscar_at_limit=stop %{limited} | FileCheck %s --check-prefix=STOP
// RUN: %run %{limited} | FileCheck %s --check-prefix=CONTROL
//
// CHECK:        WARNING: Backstop: ulimit -v, which is 65536 KiB, {{.*}} stay accessible
// CHECK-NEXT:   nothing was replaced
// CHECK-NEXT:   EXITED WITH 0
// SHARED:       nothing was replaced
// STOP-NOT:     Backstop
// STOP:         failed: New.Start
// CONTROL:      failed: {{.*}}isFilled(

#include "Inputs/probe.h"

enum { Count = 150000, Size = 50 };

static unsigned char *Objects[Count];

int main(void) {
  for (int I = 0; I < Count; ++I)
    Objects[I] = create(Size, 1).Start;
  for (int I = 0; I < Count; I += 20)
    free(Objects[I]);
  for (int I = 0; I < 5000; ++I)
    destroy(create(Size, 2));
  for (int I = 0; I < Count; I += 20)
    REQUIRE(faults(Objects[I]) || isFilled(Objects[I], Size, 1));
  say("nothing was replaced");

  for (int I = 0; I < Count; ++I)
    if (I % 20)
      destroy((Object){Objects[I], Size, 1});
  // These use up the block that is being handed out.
  for (int I = 0; I < 64 * 64; ++I)
    destroy(create(Size, 3));
  Object Last = create(Size, 4);
  destroy(Last);
  REQUIRE(faults(Last.Start));
}
