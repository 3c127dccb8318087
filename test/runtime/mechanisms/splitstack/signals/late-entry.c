// A thread may first enter protected code too late for its key's destructor,
// as when libc calls a protected free at the thread's very end. Its stack for
// signal frames then goes to a later thread.
//
// RUN: %clang_splitstack -O2 -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %clang_plain -O2 %s %t.so -o %t && %t destructor
// The mirror's place in its page decides what a thread's end discards.
// RUN: %t free && %t free && %t free

#include "Inputs/signals.h"

void noteSignalStack(void);

#ifdef LIBRARY
void __libc_free(void *);

void free(void *Block) {
  noteSignalStack();
  __libc_free(Block);
}
#else
static pthread_key_t Key;
static void *SignalStack;

void noteSignalStack(void) {
  stack_t Known;
  setStackDirectly(NULL, &Known);
  if (gettid() != getpid() && Known.ss_size)
    SignalStack = Known.ss_sp;
}

// The key is younger than the runtime's, whose destructor so misses a round.
static void destroy(void *Unused) {
  void *volatile Nothing = NULL;
  free(Nothing);
}

static void *run(void *Value) {
  REQUIRE(!Value || !pthread_setspecific(Key, Value));
  return NULL;
}

static void *signalStackOfNewThread(const char *How) {
  pthread_t Thread;
  void *Value = is(How, "destructor") ? &Key : NULL;
  REQUIRE(!pthread_create(&Thread, NULL, run, Value) &&
          !pthread_join(Thread, NULL));
  return SignalStack;
}

int main(int Argc, char **Argv) {
  REQUIRE(!pthread_key_create(&Key, destroy));
  const void *First = signalStackOfNewThread(Argv[1]);
  REQUIRE(First);
  for (int I = 0; I < 10; ++I)
    REQUIRE(signalStackOfNewThread(Argv[1]) == First);
}
#endif
