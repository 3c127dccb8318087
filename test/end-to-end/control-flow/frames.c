// Frames of unusual size, alignment or content, and overflows out of them.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -O2 -fPIC -mstackrealign | FileCheck %s

#include "Inputs/nest.h"

#include <alloca.h>
#include <stdint.h>

SUBJECT static long allocaInLoop(long Count) {
  struct Node {
    struct Node *Next;
    long Value;
  } *List = NULL;
  for (long I = 1; I <= Count; ++I) {
    struct Node *New = alloca(sizeof(*New) + I % 7 * 16);
    *New = (struct Node){List, nest(I % 3, NULL) + 1};
    List = New;
  }
  long Sum = 0;
  for (; List; List = List->Next)
    Sum += List->Value;
  ATTACK();
  return Sum;
}

// The stack pointer moves in a leaf, and moves back each time round.
SUBJECT static long arrayInLoop(long Count) {
  long Sum = 0;
  for (long I = 1; I <= Count; ++I) {
    volatile long Array[I];
    Array[I - 1] = I;
    Sum += Array[I - 1];
    ATTACK();
  }
  return Sum;
}

SUBJECT static long overAligned(long Size) {
  _Alignas(4096) volatile char Page[4096];
  volatile char Dynamic[Size];
  Page[0] = Dynamic[0] = 1;
  long Depth = nest(2, NULL);
  ATTACK_FROM_CALLEE();
  return unknown((long)Page) % 4096 + Page[0] + Dynamic[0] + Depth;
}

// At -O2 its locals fill the red zone.
SUBJECT static long inRedZone(long Count) {
  volatile long Array[15];
  for (long I = 0; I < Count; ++I)
    Array[I] = I;
  ATTACK();
  return Array[0] + Array[Count - 1];
}

struct Large {
  long Values[40];
};

SUBJECT static struct Large reversed(struct Large In) {
  struct Large Out;
  for (int I = 0; I < 40; ++I)
    Out.Values[I] = In.Values[39 - I];
  ATTACK();
  return Out;
}

// The index of Slot in Array, which is out of its bounds.
#define INDEX_OF(Slot, Array)                                                  \
  unknown(((intptr_t)(Slot) - (intptr_t)(Array)) / (intptr_t)sizeof(long))

SUBJECT static long overflowsLocal(void) {
  volatile long Array[4];
  Array[0] = 5;
  Array[IS_ARMED() ? INDEX_OF(ownSlot(), Array) : 1] = (long)hijacked;
  return Array[0];
}

SUBJECT static long underflowsArgument(struct Large In) {
  volatile long *Array = In.Values;
  Array[IS_ARMED() ? INDEX_OF(ownSlot(), Array) : 1] = (long)hijacked;
  return Array[0];
}

SUBJECT static long overflowsGlobal(void) {
  static volatile long Array[4] = {6};
  Array[IS_ARMED() ? INDEX_OF(ownSlot(), Array) : 1] = (long)hijacked;
  return Array[0];
}

int main(void) {
  printf("%ld %ld\n", allocaInLoop(3000), arrayInLoop(100));
  // CHECK: 6000 5050
  printf("%ld %ld\n", overAligned(100), inRedZone(15));
  // CHECK-NEXT: 4 14
  struct Large Value = {{[0] = 1, [39] = 2}};
  Value = reversed(Value);
  printf("%ld %ld\n", Value.Values[0], Value.Values[39]);
  // CHECK-NEXT: 2 1
  printf("%ld %ld %ld\n", overflowsLocal(), underflowsArgument(Value),
         overflowsGlobal());
  // CHECK-NEXT: 5 2 6
  return 0;
}
