// A library that is linked with -z initfirst registers its fork handlers before
// the allocator starts. What they write before the fork reaches the child, and
// what they write after it does not reach the other process.
//
// RUN: %clang_plain -O1 -fno-builtin -shared -fPIC -DLIBRARY -Wl,-z,initfirst %s -o %t.so
// RUN: %compile %t.so
// RUN: %every %t
// RUN: %link %t.so && %strict --linked %t

#include "../Inputs/probe.h"

// Enough to need new views, and new memory behind them.
extern Object Made[400], Old;

#ifdef LIBRARY

Object Made[400], Old;

static void rewrite(void) {
  verify(Old);
  memset(Old.Start, ++Old.Byte, Old.Size);
}

static void prepare(void) {
  rewrite();
  for (size_t I = 0; I < LENGTH(Made); ++I)
    Made[I] = create(Sizes[I % 4], 1);
}

__attribute__((constructor)) static void registerHandlers(void) {
  REQUIRE(pthread_atfork(prepare, rewrite, NULL) == 0);
}

#else

int main(void) {
  Old = create(24, 1);
  pid_t Child = fork();
  verify(Old);
  for (size_t I = 0; I < LENGTH(Made); ++I)
    destroy(Made[I]);
  if (Child == 0)
    _exit(0);
  awaitSuccess(Child);
}

#endif
