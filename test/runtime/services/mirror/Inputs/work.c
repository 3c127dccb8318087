// The protected part of the programs that steps.c describes.

#include "../../../mechanisms/shadowstack/Inputs/exercise.h"

// Uses that many KiB of stack, and calls \p Then, if any, at the deepest point.
__attribute__((noinline)) long workAtDepth(long KiB, void (*Then)(void)) {
  volatile char Frame[960];
  long (*volatile Next)(long, void (*)(void)) = workAtDepth;
  __asm__("" : : "r"(Frame)); // Keeps all of it.
  Frame[0] = (char)KiB;
  if (!KiB && Then)
    Then();
  long Levels = KiB ? Next(KiB - 1, Then) + 1 : 0;
  REQUIRE(Frame[0] == (char)KiB);
  return Levels;
}

// Uses as much, but in calls that stay within the module and test no window.
__attribute__((noinline)) static long descendInside(long KiB) {
  char Frame[960];
  volatile size_t Size = 1; // It might overflow, so the frame is protected.
  memset(Frame, 1, Size);
  return KiB ? descendInside(KiB - 1) + Frame[0] : 0;
}

long workInside(long KiB) { return descendInside(KiB); }

void workExercise(void) { exercise(); }

#ifdef OWN_STORAGE
static _Thread_local char Storage[8192];
char *workStorage(void) { return Storage; }
#endif
