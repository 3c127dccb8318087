// One function of each shape that the pass treats in a way of its own, for
// tests that vary something else: a flag, or the instruction that a signal
// arrives at. Nothing here calls the C library.

#ifndef BACKSTOP_TEST_SHAPES_H
#define BACKSTOP_TEST_SHAPES_H

#include "attack.h"

#include <stdarg.h>

typedef unsigned long Word;

static Word Memory[16];
static Word *volatile Anywhere = Memory;

SUBJECT Word pureLeaf(Word X) { return X * 3 + 1; }

static Word (*volatile Opaque)(Word) = pureLeaf;

SUBJECT Word storingLeaf(Word X) {
  Anywhere[X % 16] = X;
  ATTACK();
  return X + 2;
}

SUBJECT Word withFastPath(Word X) {
  Anywhere[1] += X;
  if (__builtin_expect(X % 4 != 0, 1)) {
    ATTACK();
    return X;
  }
  X = Opaque(X);
  ATTACK_FROM_CALLEE();
  return X + 1;
}

__attribute__((noinline)) static Word staticLeaf(Word X, ReturnSlot Callers) {
  Anywhere[2] ^= X;
  ATTACK_SLOT(Callers);
  return X >> 1;
}

SUBJECT Word callsStaticLeaf(Word X) { return staticLeaf(X, ownSlot()) + X; }

SUBJECT Word recurses(Word X) {
  if (X < 2)
    return X;
  Word Sum = recurses(X - 1) * 3 ^ recurses(X - 2);
  ATTACK();
  return Sum;
}

SUBJECT Word tailCalls(Word X) {
  ATTACK();
  if (X % 3 == 0)
    return storingLeaf(X);
  if (X % 3 == 1)
    return Opaque(X);
  return X;
}

SUBJECT Word switches(Word X) {
  ATTACK();
  switch (X) {
  case 0:
    return Opaque(7) + 1;
  case 1:
    return Anywhere[3]++;
  case 2:
    return pureLeaf(X);
  case 3:
    return Anywhere[4] = 5;
  case 4:
    return Anywhere[1] * 9;
  default:
    return 0;
  }
}

// A leaf that leaves no register free.
SUBJECT Word crowdedLeaf(Word X) {
  volatile Word *In = Anywhere;
  Word A = In[0], B = In[1], C = In[2], D = In[3], E = In[4], F = In[5];
  Word G = In[6], H = In[7], I = In[8], J = In[9], K = In[10], L = In[11];
  Word M = In[12], N = In[13], O = In[14], P = In[15];
  ATTACK();
  In[X % 16] = X;
  X = (((((((X + A) ^ B) + C) ^ D) + E) ^ F) + G) ^ H;
  return (((((((X + I) ^ J) + K) ^ L) + M) ^ N) + O) ^ P;
}

// No register is free at its entry or its exit either, and the red zone ends
// up holding popped registers that unwinders still read.
SUBJECT
__attribute__((no_caller_saved_registers, target("general-regs-only"))) void
keepsEveryRegister(Word *Out) {
  *Out += 11;
  __asm__ volatile("" ::: "rbx", "r12", "r13");
  ATTACK();
}

SUBJECT Word variadic(int Count, ...) {
  va_list List;
  va_start(List, Count);
  Word Sum = 0;
  while (Count--) {
    Sum = Sum * 7 + va_arg(List, Word);
    Sum += (Word)va_arg(List, double);
  }
  va_end(List);
  ATTACK();
  return Sum;
}

SUBJECT Word sum(const volatile char *Bytes, Word Last) {
  return Bytes[0] + Bytes[Last];
}

// Large enough for a stack probe to be a loop.
SUBJECT Word largeFrame(Word X) {
  char Bytes[40000];
  Bytes[0] = Bytes[sizeof(Bytes) - 1] = (char)X;
  ATTACK();
  return sum(Bytes, sizeof(Bytes) - 1);
}

SUBJECT Word dynamicFrame(Word X) {
  _Alignas(128) char Aligned[2] = {1, 2};
  char Bytes[X * 1000 + 1];
  Bytes[0] = Bytes[X * 1000] = (char)X;
  ATTACK_FROM_CALLEE();
  return sum(Bytes, X * 1000) + sum(Aligned, 1) + (Word)Aligned % 128;
}

SUBJECT unsigned __int128 manyArguments(Word A, Word B, Word C, Word D, Word E,
                                        Word F, Word G, double H) {
  ATTACK_FROM_CALLEE();
  Word High = A + 2 * B + 3 * C + 4 * D;
  return (unsigned __int128)High << 64 | (5 * E + 6 * F + 7 * G + (Word)H);
}

// Takes every path above, and returns a hash of the results.
SUBJECT Word runShapes(void) {
  Word Hash = 0;
  for (Word X = 0; X < (Word)unknown(6); ++X) {
    Hash = Hash * 31 + storingLeaf(X);
    Hash = Hash * 31 + withFastPath(X);
    Hash = Hash * 31 + callsStaticLeaf(X);
    Hash = Hash * 31 + tailCalls(X);
    Hash = Hash * 31 + switches(X);
  }
  Hash = Hash * 31 + recurses(4);
  Hash = Hash * 31 + crowdedLeaf(Hash);
  keepsEveryRegister(&Hash);
  Hash = Hash * 31 + variadic(2, 1UL, 2.0, 3UL, 4.0);
  Hash = Hash * 31 + largeFrame(3);
  Hash = Hash * 31 + dynamicFrame(5);
  unsigned __int128 Wide = manyArguments(1, 2, 3, 4, 5, 6, 7, 8);
  return Hash + (Word)(Wide >> 64) * 1000 + (Word)Wide;
}

#endif // BACKSTOP_TEST_SHAPES_H
