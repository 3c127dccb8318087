// A static program's resolvers get a stand-in for thread-local storage, which
// the kernel puts in a hole around a static PIE's code. It must be unmapped
// before the holes are filled, and only once: its addresses are soon reused.
//
// DEFINE: %{build} = %clang_xom -fsanitize=shadowstack -fno-builtin %s -o %t
// RUN: %{build} -static-pie && %t
// RUN: %{build} -static-pie -fsanitize=freeguard && %t
// RUN: %{build} -static -fsanitize=oscar && %t

#include <pthread.h>
#include <stdlib.h>

/// This makes the stand-in reach the half of the hole that must stay empty.
_Thread_local char Large[1500000];

static void *allocate(void *Size) { return calloc(1, (size_t)Size); }

int main(int Argc, char **Argv) {
  Large[Argc] = 1;
  pthread_t Thread;
  void *Block = NULL;
  if (pthread_create(&Thread, NULL, allocate, (void *)16) ||
      pthread_join(Thread, &Block))
    return 1;
  return !Block;
}
