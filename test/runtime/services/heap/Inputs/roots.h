// Keeps a dangling pointer in one place after another, and prints whether its
// address is reused then and afterwards. The test defines the first functions.

#ifndef BACKSTOP_TEST_HEAP_ROOTS_H
#define BACKSTOP_TEST_HEAP_ROOTS_H

#include "exercise.h"

#include <sys/mman.h>

// Frees an object, and returns its inverted address.
static uintptr_t freeObject(void);
// Writes the pointer to that object, with Bits added, to Place.
static void store(void *Place, uintptr_t Bits);
// Runs scans, and returns "kept" or "reused".
static const char *verdict(void);

static void conclude(const char *Where, const char *First) {
  dprintf(STDOUT_FILENO, "%s: %s, then %s\n", Where, First, verdict());
}

static void keepIn(const char *Where, void *Place, uintptr_t Bits) {
  freeObject();
  store(Place, Bits);
  const char *First = verdict();
  *(volatile uintptr_t *)Place = 0;
  conclude(Where, First);
}

static void *mapPages(size_t Length, int Flags) {
  return mmap(NULL, Length, PROT_READ | PROT_WRITE, Flags | MAP_ANONYMOUS, -1,
              0);
}

static void keepInMemory(void) {
  static uintptr_t Global;
  static _Thread_local uintptr_t ThreadLocal;
  uintptr_t Local;
  keepIn("global", &Global, 0);
  keepIn("tagged", &Global, (uintptr_t)0xabcd << 48 | 3);
  keepIn("stack", &Local, 0);
  keepIn("thread-local", &ThreadLocal, 0);
  keepIn("small object", create(24, 0).Start + 16, 0);
  keepIn("medium object", create(40000, 0).Start + 39992, 0);
  keepIn("large object", create(MIB, 0).Start + MIB / 2, 0);
  keepIn("private mapping", mapPages(4 * KIB, MAP_PRIVATE), 0);
  keepIn("shared mapping", mapPages(4 * KIB, MAP_SHARED), 0);
}

__attribute__((noinline)) static const char *keepInRegister(void) {
  register uintptr_t Value __asm__("r15") = freeObject();
  __asm__ volatile("not %0" : "+r"(Value));
  const char *First = verdict();
  __asm__ volatile("xor %0, %0" : "+r"(Value));
  return First;
}

// The other thread sets it to Holding, and this one to Done.
static volatile enum { Starting, Holding, Done } Phase;

// The stack is the test's own, so that what is left on it can be unmapped.
static void keepInThread(const char *Where, void *(*Hold)(void *),
                         void *Argument) {
  // The mapping's own start could be the end of the freed object's.
  char *volatile Stack = (char *)mapPages(MIB + 4 * KIB, MAP_PRIVATE) + 4 * KIB;
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstack(&Attributes, Stack, MIB);
  pthread_t Thread;
  freeObject();
  Phase = Starting;
  REQUIRE(!pthread_create(&Thread, &Attributes, Hold, Argument));
  while (Phase != Holding)
    usleep(100);
  const char *First = verdict();
  Phase = Done;
  joinThread(Thread);
  munmap(Stack - 4 * KIB, MIB + 4 * KIB);
  conclude(Where, First);
}

#endif // BACKSTOP_TEST_HEAP_ROOTS_H
