// If the host has taken glibc's first 32 keys, a later one needs memory. So a
// thread's first protected call does not set the key in a signal handler.
//
// RUN: %clang_plain -O2 -rdynamic %s -o %t
// RUN: %clang_shadowstack -O2 -fPIC -shared %S/Inputs/library.c -o %t.so && %t %t.so mirror
// RUN: %clang_shadowstack %traditional -O2 -fPIC -shared %S/Inputs/library.c -o %t.so && %t %t.so

#include "Inputs/shadow.h"

#include <dlfcn.h>
#include <signal.h>

static __thread volatile int InHandler;
static void *(*Descend)(void);
static void *volatile Frame;

void *__libc_calloc(size_t Count, size_t Size);

void *calloc(size_t Count, size_t Size) {
  REQUIRE(!InHandler);
  return __libc_calloc(Count, Size);
}

static void handle(int Signal) {
  InHandler = Signal;
  Frame = Descend();
  InHandler = 0;
}

static void *enterInHandler(void *Argument) {
  raise(SIGUSR1);
  return Argument;
}

static void *enter(void *Argument) {
  Frame = Descend();
  return Argument;
}

int main(int Argc, char **Argv) {
  for (pthread_key_t Key = 0; Key < 32;)
    REQUIRE(!pthread_key_create(&Key, NULL));
  void *Library = dlopen(Argv[1], RTLD_NOW);
  REQUIRE(Library);
  Descend = dlsym(Library, "libraryDescend");
  REQUIRE(!sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL));

  // Outside a handler the key is set as usual.
  runThread(enter, NULL);
  if (Argc > 2)
    REQUIRE(isReleased(slotOf((uintptr_t)Frame)));

  // Each thread takes over from the last one on its stack.
  runThread(enterInHandler, NULL);
  long Size = statusField("VmSize:");
  for (int I = 0; I < 20; ++I)
    runThread(enterInHandler, NULL);
  REQUIRE(statusField("VmSize:") < Size + 1024);
  return 0;
}
