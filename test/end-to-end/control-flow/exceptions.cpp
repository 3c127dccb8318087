// Exceptions cross protected and unprotected frames in either order. Catching
// frames and clean-ups stay protected.
//
// RUN: %clangxx_plain -O2 -fPIC -shared %S/Inputs/foreign-frames.cpp -o %t.so
// RUN: %compare_cxx %s %t.so -O0 | FileCheck %s
// RUN: %compare_cxx %s %t.so -O2 | FileCheck %s
// RUN: %compare_cxx %s %t.so -O2 -fPIC | FileCheck %s
// RUN: %clangxx_plain -O2 -c %S/Inputs/foreign-frames.cpp -o %t.o
// RUN: %compare_cxx %s %t.o -O2 -static | FileCheck %s

#include "Inputs/nest.h"

#include <exception>

void foreignCall(void (*Callback)(), int &CleanUps);
int foreignCatch(void (*Callback)());
void foreignThrow();

static int CleanUps;

struct Guard {
  SUBJECT static void cleanUp() {
    CleanUps += static_cast<int>(nest(1, nullptr));
    ATTACK();
  }
  ~Guard() { cleanUp(); }
};

static void throwSeven() { throw 7; }

static void throwGuarded() {
  Guard Local;
  nest(3, throwSeven);
}

// The unwinder has to restore the callee-saved registers that hold A to E.
SUBJECT static long catches(void (*Thrower)()) {
  long A = unknown(1), B = unknown(2), C = unknown(3), D = unknown(4);
  long E = unknown(5);
  try {
    nest(2, Thrower);
  } catch (int Value) {
    ATTACK();
    return ((((Value * 10 + A) * 10 + B) * 10 + C) * 10 + D) * 10 + E;
  }
  return 0;
}

// The only call is on a cold path, which is left through a landing pad.
SUBJECT static int catchesOnSlowPath(long Slow, int *Out) {
  *Out = 1;
  if (__builtin_expect(Slow, 0)) {
    try {
      foreignThrow();
    } catch (...) {
      *Out = 2;
    }
  }
  ATTACK();
  return *Out;
}

// The callee is harmless on every path that returns.
__attribute__((noinline)) static long harmsThenThrows(long Throw,
                                                      ReturnSlot Callers) {
  if (!Throw)
    return 1;
  ATTACK_SLOT(Callers);
  throw 7;
}

SUBJECT static long overwrittenBeforeThrow(long Throw) {
  try {
    return harmsThenThrows(Throw, ownSlot()) + 1;
  } catch (int Value) {
    return Value;
  }
}

static void throwThroughLibrary() { foreignCall(throwGuarded, CleanUps); }

static void throwThroughQsort() {
  int Values[] = {2, 1};
  qsort(Values, 2, sizeof(int),
        [](const void *, const void *) -> int { throw 7; });
}

static void rethrow() {
  try {
    throwGuarded();
  } catch (...) {
    nest(2, [] { throw; });
  }
}

static void rethrowLater() {
  std::exception_ptr Saved;
  try {
    foreignThrow();
  } catch (...) {
    Saved = std::current_exception();
  }
  std::rethrow_exception(Saved);
}

SUBJECT static int caughtByLibrary() {
  int Value = foreignCatch(throwGuarded);
  ATTACK_FROM_CALLEE();
  return Value;
}

int main() {
  void (*Throwers[])() = {throwGuarded,      foreignThrow, throwThroughLibrary,
                          throwThroughQsort, rethrow,      rethrowLater};
  for (auto *Thrower : Throwers)
    printf("caught %ld\n", catches(Thrower));
  // CHECK-COUNT-6: caught 712345

  int Out;
  printf("%d ", catchesOnSlowPath(unknown(1), &Out));
  printf("%d ", catchesOnSlowPath(unknown(0), &Out));
  printf("%d\n", caughtByLibrary());
  // CHECK-NEXT: 2 1 7
  printf("%ld %ld\n", overwrittenBeforeThrow(0), overwrittenBeforeThrow(1));
  // CHECK-NEXT: 2 7
  printf("%d clean-ups\n", CleanUps);
  // CHECK-NEXT: 5 clean-ups
}
