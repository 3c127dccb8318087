// Memory for a second stack, from each part of the address space. In a program
// that is not position-independent, the first two lie at its very bottom.

#ifndef BACKSTOP_TEST_STACKS_H
#define BACKSTOP_TEST_STACKS_H

#include "attack.h"

#include <sys/mman.h>

// Below malloc's threshold for mmap.
enum { StackSize = 96 * 1024 };

static volatile int AttackThisStack;

#define ATTACK_ON_THIS_STACK() ATTACK_FROM_CALLEE_IF(AttackThisStack)

static char *mapStack(int Flags) {
  void *Stack = mmap(NULL, StackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | Flags, -1, 0);
  REQUIRE(Stack != MAP_FAILED);
  return (char *)Stack;
}

// Calls Use once with each kind of stack. Every call has an attack point of its
// own, which the code on that stack fires with ATTACK_ON_THIS_STACK().
static void forEachStack(void (*Use)(const char *Name, char *Stack)) {
  static char Static[StackSize];
  AttackThisStack = IS_ARMED();
  Use("bss", Static);

  char *Heap = (char *)malloc(StackSize);
  REQUIRE(Heap);
  AttackThisStack = IS_ARMED();
  Use("heap", Heap);
  free(Heap);

  AttackThisStack = IS_ARMED();
  Use("mmap", mapStack(0));

  AttackThisStack = IS_ARMED();
  Use("low mmap", mapStack(MAP_32BIT));

  char Automatic[StackSize];
  AttackThisStack = IS_ARMED();
  Use("main stack", Automatic);
}

#endif // BACKSTOP_TEST_STACKS_H
