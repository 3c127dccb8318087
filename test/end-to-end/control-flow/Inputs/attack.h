// Attack points: places where a test can overwrite its own return address.
//
// At start-up a program lists its points on stderr, and arms the one that the
// variable ATTACK names. compare.py fires each of them in turn. A point makes
// no call of its own and needs no frame pointer, so a leaf stays a leaf.

#ifndef BACKSTOP_TEST_ATTACK_H
#define BACKSTOP_TEST_ATTACK_H

#include "hijack.h"
#include "require.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Clang takes the builtins below for calls that might not save registers.
#pragma clang diagnostic ignored "-Wexcessive-regsave"

// A function that keeps a frame of its own and its calling convention.
#define SUBJECT __attribute__((noinline, used))

typedef void *volatile *ReturnSlot;

// The address of the calling function's return address.
ReturnSlot ownSlot(void) __asm__("llvm.addressofreturnaddress.p0");

struct AttackPoint {
  const char *Function;
  long Line;
};

// The linker gathers each module's points between these two.
extern const struct AttackPoint __start_attack_points[]
    __attribute__((visibility("hidden")));
extern const struct AttackPoint __stop_attack_points[]
    __attribute__((visibility("hidden")));

static const struct AttackPoint *volatile Armed;

// The slot being attacked. Passing it through here hides it from the compiler.
static volatile ReturnSlot Victim;
static void (*volatile OpaqueStore)(ReturnSlot) = storeHijacked;

// Defines a point, and is true if it is the armed one.
#define IS_ARMED()                                                             \
  ({                                                                           \
    static const struct AttackPoint Point                                      \
        __attribute__((section("attack_points"), used, retain)) = {__func__,   \
                                                                   __LINE__};  \
    __builtin_expect(Armed == &Point, 0);                                      \
  })

// Overwrites the return address in Slot, by a store in this function.
#define ATTACK_SLOT(Slot)                                                      \
  do {                                                                         \
    if (IS_ARMED()) {                                                          \
      Victim = (Slot);                                                         \
      *Victim = (void *)hijacked;                                              \
    }                                                                          \
  } while (0)

#define ATTACK() ATTACK_SLOT(ownSlot())

// Has a function that the compiler cannot see overwrite this one's.
#define ATTACK_FROM_CALLEE() ATTACK_FROM_CALLEE_IF(IS_ARMED())
#define ATTACK_FROM_CALLEE_IF(Condition)                                       \
  do {                                                                         \
    if (Condition) {                                                           \
      Victim = ownSlot();                                                      \
      OpaqueStore(Victim);                                                     \
      Victim = NULL; /* Not a tail call. */                                    \
    }                                                                          \
  } while (0)

__attribute__((constructor)) static void armAttackPoint(void) {
  const char *Chosen = getenv("ATTACK");
  for (const struct AttackPoint *Point = __start_attack_points;
       Point != __stop_attack_points; ++Point) {
    char Name[128];
    snprintf(Name, sizeof(Name), "%s:%ld", Point->Function, Point->Line);
    if (!Chosen || !*Chosen)
      fprintf(stderr, "attack point %s\n", Name);
    else if (strcmp(Chosen, Name) == 0)
      Armed = Point;
  }
}

// Returns Value, which the optimiser then knows nothing about.
static inline long unknown(long Value) {
  volatile long Copy = Value;
  return Copy;
}

#endif // BACKSTOP_TEST_ATTACK_H
