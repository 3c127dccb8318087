// A thread may first enter protected code too late for its key's destructor,
// as when libc calls a protected free at the thread's very end. Its stack for
// signal frames then goes to a later thread.
//
// RUN: %clang_splitstack -O2 -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %clang_plain -O2 %s %t.so -o %t && %t

#include "Inputs/signals.h"

void enter(void);

#ifdef LIBRARY
void enter(void) {}
#else
static pthread_key_t Key;
static void *SignalStack;

// The key is younger than the runtime's, whose destructor so misses a round.
static void destroy(void *Unused) {
  enter();
  stack_t Known;
  setStackDirectly(NULL, &Known);
  SignalStack = Known.ss_sp;
}

static void *run(void *Value) {
  REQUIRE(!pthread_setspecific(Key, Value));
  return NULL;
}

static void *signalStackOfNewThread(void) {
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, run, &Key) &&
          !pthread_join(Thread, NULL));
  return SignalStack;
}

int main(void) {
  REQUIRE(!pthread_key_create(&Key, destroy));
  const void *First = signalStackOfNewThread();
  REQUIRE(First);
  for (int I = 0; I < 10; ++I)
    REQUIRE(signalStackOfNewThread() == First);
}
#endif
