// The fixed part of the programs that generator.py writes.

#ifndef BACKSTOP_TEST_RANDOM_PROGRAM_H
#define BACKSTOP_TEST_RANDOM_PROGRAM_H

#include "attack.h"

#include <setjmp.h>

#pragma clang diagnostic ignored "-Wunused-parameter"

typedef unsigned long Word;

// Calls one of the generated functions.
SUBJECT Word enter(Word Which, Word X);
extern const Word NumFunctions;

static Word Memory[16];
static Word *volatile Anywhere = Memory;
static volatile long Wild;
static jmp_buf Escape;

// One store, which stays in bounds unless it is the armed attack point.
#define STORE(Array, Index, Value, Slot)                                       \
  do {                                                                         \
    volatile Word *Base = (Array);                                             \
    long Offset = (long)(Index);                                               \
    Word Stored = (Value);                                                     \
    if (IS_ARMED()) {                                                          \
      Wild = ((long)(Slot) - (long)Base) / 8;                                  \
      Offset = Wild;                                                           \
      Stored = (Word)hijacked;                                                 \
    }                                                                          \
    Base[Offset] = Stored;                                                     \
  } while (0)

#define CLOBBER(Register)                                                      \
  __asm__ volatile("mov $-1, %%" #Register ::: #Register)

#define SKIP_IF_ODD(Value, Label)                                              \
  __asm__ goto("test $1, %0; jnz %l1" : : "r"(Value) : "cc" : Label)

SUBJECT _Noreturn static void escape(Word Value) {
  Memory[0] += Value;
  longjmp(Escape, 1);
}

SUBJECT static Word fill(volatile char *Bytes, Word Last) {
  Bytes[0] = Bytes[Last] = 1;
  return Last;
}

// Makes sure that every program has an attack point that works.
SUBJECT static Word enterOrEscape(Word Which, Word X) {
  ATTACK();
  return setjmp(Escape) ? 0 : enter(Which, X);
}

int main(void) {
  Word Hash = 1;
  for (Word Round = 0; Round < 24 * NumFunctions; ++Round) {
    Hash += enterOrEscape(Round % NumFunctions, Hash >> 13);
    for (int I = 0; I < 16; ++I)
      Hash = Hash * 1000003 + Memory[I] + 1;
  }
  printf("hash %lx\n", Hash);
  return 0;
}

#endif // BACKSTOP_TEST_RANDOM_PROGRAM_H
