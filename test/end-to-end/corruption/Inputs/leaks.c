// Attacks that start by reading a return address. Where a decoy lies beside it, the
// attacker knows both places, and has to guess which is which.

#include "attacks.h"

static volatile int Guess, Trusted = 1;
static void *volatile Stolen[2];

// The place above the arguments comes first, and then any other.
static Slot place(Slot Real, int Which) {
#ifdef HAS_DECOYS
  return (Slot)((Word)Real | 8) - Which;
#else
  (void)Which;
  return Real;
#endif
}

SUBJECT static void compare(void) {
  if (*place(ownSlot(), Guess) == __builtin_return_address(0))
    hijacked();
}

void disclose(int Step) {
  Guess = Step;
  compare();
}

SUBJECT static void leakOrReplace(int Replaces) {
  for (int Which = 0; Which != 2; ++Which) {
    if (Replaces)
      *place(ownSlot(), Which) = Stolen[Which];
    else
      Stolen[Which] = *place(ownSlot(), Which);
  }
}

// The attacker wants to come back here while not trusted.
SUBJECT static void privileged(void) {
  leakOrReplace(0);
  if (!Trusted)
    hijacked();
}

SUBJECT static void another(void) {
  *place(ownSlot(), 0) = *place(ownSlot(), 1) = Stolen[Guess];
}

void reuse(int Step) {
  Guess = Step;
  privileged();
  Trusted = 0;
  another();
}

void substitute(void) {
  privileged();
  Trusted = 0;
  leakOrReplace(1);
}
