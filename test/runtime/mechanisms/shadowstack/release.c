// A thread's shadow pages go back when it ends, and no other thread's do.
//
// RUN: %clang_shadowstack -O2 -c %s -o %t.o
// RUN: %clang_shadowstack %t.o -o %t && %caught %t && %t many
// RUN: %caught prlimit --as=1000000000 %t
// RUN: %clang_shadowstack %t.o -static -o %t && %caught %t
// RUN: %clang_shadowstack %t.o -shared-libsan -o %t && %caught %t
// RUN: %clang_plain -O2 %S/Inputs/program.c -o %t && %hijacked %t thread

#include "Inputs/shadow.h"

#include <threads.h>

static uintptr_t Slot;
static pthread_key_t Key;

__attribute__((noinline)) static void *dirty(void *Argument) {
  REQUIRE(descend(100) == 100);
  Slot = slotOf((uintptr_t)__builtin_frame_address(0));
  REQUIRE(residentBelow(Slot) >= 50);
  return Argument;
}

static void *dirtyAndExit(void *Argument) { pthread_exit(dirty(Argument)); }
static int dirtyC11(void *Argument) { return dirty(Argument) != NULL; }
static void dirtyDestructor(void *Value) { dirty(Value); }

static void *dirtyLater(void *Argument) {
  pthread_setspecific(Key, Argument);
  return Argument;
}

static void runOn(void *(*Routine)(void *), char *Stack, size_t Size) {
  pthread_attr_t Attr;
  pthread_attr_init(&Attr);
  REQUIRE(!pthread_attr_setstack(&Attr, Stack, Size));
  runThread(Routine, &Attr);
}

// The stack lies within a live frame, whose neighbours' slots must survive.
__attribute__((noinline)) static void runOnOwnFrame(void) {
  char Stack[(4 << 20) + 200];
  runOn(dirty, Stack, sizeof(Stack));
  REQUIRE(isReleased(Slot));
}

// Uses a page of shadow at each level.
__attribute__((noinline)) static int stride(int Depth) {
  volatile char Frame[8192];
  int (*volatile Next)(int) = stride;
  Frame[sizeof(Frame) - 1] = 1;
  return (Depth ? Next(Depth - 1) : 0) + Frame[sizeof(Frame) - 1];
}

static void *touch(void *Argument) { return stride(2) ? Argument : NULL; }

// Each stack is at a new address. Its three pages would add up to 117 MiB; the
// one between two stacks stays.
static void runTenThousand(void) {
  const size_t Count = 10000, Size = 64 << 10;
  char *Stacks = mmap(NULL, Count * Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(Stacks != MAP_FAILED);
  madvise(Stacks, Count * Size, MADV_NOHUGEPAGE);
  for (size_t I = 0; I < Count; ++I) {
    runOn(touch, Stacks + I * Size, Size);
    madvise(Stacks + I * Size, Size, MADV_DONTNEED);
  }
  REQUIRE(statusField("VmRSS:") < 48 << 10);
}

int main(int Argc, char **Argv) {
  if (Argc > 1 && is(Argv[1], "many"))
    runTenThousand();

  REQUIRE(!pthread_key_create(&Key, dirtyDestructor));
  void *(*Routines[])(void *) = {dirty, dirtyAndExit, dirtyLater};
  for (int I = 0; I < 3; ++I) {
    runThread(Routines[I], NULL);
    REQUIRE(isReleased(Slot));
  }

  thrd_t Thread;
  REQUIRE(thrd_create(&Thread, dirtyC11, NULL) == thrd_success);
  REQUIRE(thrd_join(Thread, NULL) == thrd_success && isReleased(Slot));

  // In a static program, this stack's address is smaller than its size.
  static char Low[16 << 20];
  runOn(dirty, Low, sizeof(Low));
  REQUIRE(isReleased(Slot));

  runOnOwnFrame();
  runThread(exerciseThread, NULL);
  return 0;
}
