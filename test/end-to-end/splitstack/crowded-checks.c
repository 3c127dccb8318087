// In a library, xom and isolation place their checks one after the other. What
// the first saves on the stack is not free for the second to overwrite.
//
// DEFINE: %{both} = %clang_splitstack -O2 %isolate -fsanitize=xom -fPIC %s -o %t
// RUN: %clang_plain -O2 %s -o %t && %t | FileCheck %s
// RUN: %{both} && %t | FileCheck %s
// RUN: %{both} -fsanitize-xom-opt=0 && %t | FileCheck %s
// CHECK:      registers: 93
// CHECK-NEXT: flags: 0 0 0 1

#include <stdio.h>

#define IN_REGISTERS()                                                         \
  __asm__ volatile(""                                                          \
                   : "+r"(A), "+r"(B), "+r"(C), "+r"(D), "+r"(E), "+r"(F),     \
                     "+r"(G), "+r"(H), "+r"(I), "+r"(J), "+r"(K), "+r"(L),     \
                     "+r"(M), "+r"(Table))

__attribute__((noinline)) long withEveryRegister(const volatile long *Table) {
  long A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, G = 7, H = 8, I = 9, J = 10,
       K = 11, L = 12, M = 13;
  IN_REGISTERS();
  A = Table[A];
  A = Table[A];
  IN_REGISTERS();
  return A + B + C + D + E + F + G + H + I + J + K + L + M;
}

typedef unsigned long long Word;
struct Limb {
  const volatile struct Limb *Next;
  Word Value;
};

// The carry is live while the list is read.
__attribute__((noinline)) void increment(const volatile struct Limb *List,
                                         Word One, Word *restrict Sum) {
  Word Carry = 0;
#pragma clang loop unroll(full)
  for (int I = 0; I != 4; ++I) {
    Sum[I] = __builtin_addcll(List->Value, I ? 0 : One, Carry, &Carry);
    List = List->Next;
  }
}

int main(void) {
  static const long Table[] = {0, 2, 3};
  printf("registers: %ld\n", withEveryRegister(Table));

  static const struct Limb List[] = {
      {List + 1, ~0ULL}, {List + 2, ~0ULL}, {List + 3, ~0ULL}, {NULL, 0}};
  Word Sum[4];
  increment(List, 1, Sum);
  printf("flags: %llx %llx %llx %llx\n", Sum[0], Sum[1], Sum[2], Sum[3]);
}
