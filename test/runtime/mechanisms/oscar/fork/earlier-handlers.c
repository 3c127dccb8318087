// A library that is linked with -z initfirst gets its fork handlers inside the
// allocator's. What they allocate reaches the child, and is shared with none.
//
// RUN: %clang_plain -O1 -fno-builtin -shared -fPIC -DLIBRARY -Wl,-z,initfirst %s -o %t.so
// RUN: %compile %t.so
// RUN: %every %t

#include "../Inputs/probe.h"

// Enough to need new views, and new memory behind them.
extern Object Made[400];

#ifdef LIBRARY

Object Made[400];

static void prepare(void) {
  for (size_t I = 0; I < LENGTH(Made); ++I)
    Made[I] = create(Sizes[I % 4], 1);
}

__attribute__((constructor)) static void registerHandlers(void) {
  REQUIRE(pthread_atfork(prepare, NULL, NULL) == 0);
}

#else

int main(void) {
  destroy(create(24, 1));
  pid_t Child = fork();
  for (size_t I = 0; I < LENGTH(Made); ++I)
    verify(Made[I]);
  if (Child == 0)
    _exit(0);
  awaitSuccess(Child);

  Child = _Fork();
  if (Child == 0) {
    for (size_t I = 0; I < LENGTH(Made); ++I)
      if (!faults(Made[I].Start))
        memset(Made[I].Start, 2, Made[I].Size);
    _exit(0);
  }
  awaitSuccess(Child);
  for (size_t I = 0; I < LENGTH(Made); ++I)
    verify(Made[I]);
}

#endif
