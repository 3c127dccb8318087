// A thread's return stack goes back to the system however the thread ends.
//
// RUN: %clang_splitstack -O2 -fexceptions %s -o %t && %t
// RUN: %clang_splitstack -O2 %s -static -o %t && %t

#include "Inputs/split.h"

#include <sys/mman.h>

static char *Page;

static bool isResident(void) {
  unsigned char State;
  REQUIRE(!mincore(Page, 4096, &State));
  return State & 1;
}

// A callback starts a return stack of its own, here far from the thread's first.
static int finish(const void *How, const void *Unused) {
  Page = (char *)((uintptr_t)slotOf(__builtin_frame_address(0)) & -4096UL);
  REQUIRE(isResident());
  if (is(How, "exit"))
    pthread_exit(NULL);
  if (is(How, "cancel")) {
    pthread_cancel(pthread_self());
    pthread_testcancel();
  }
  return !Unused;
}

static void *run(void *How) {
  char Elements[64 * 1024];
  snprintf(Elements, sizeof(Elements), "%s", (const char *)How);
  qsort(Elements, 2, 8, finish);
  return NULL;
}

int main(void) {
  char *Ways[] = {"return", "exit", "cancel"};
  for (int I = 0; I < 3; ++I) {
    pthread_t Thread;
    void *Result;
    REQUIRE(!pthread_create(&Thread, NULL, run, Ways[I]));
    REQUIRE(!pthread_join(Thread, &Result));
    REQUIRE(Result == (I == 2 ? PTHREAD_CANCELED : NULL) && !isResident());
  }
}
