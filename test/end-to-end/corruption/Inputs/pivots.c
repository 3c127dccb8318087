// Attacks on a saved frame pointer. Its owner has a frame of variable size, and
// so loads rsp from it on the way out. None of them changes a real frame's
// return address.

#include "attacks.h"

#include <string.h>

enum { FrameWords = 16, Depth = 200 };

static Word *volatile Frame, *volatile Destination;
static void *volatile Escaped;
static volatile int Size = 16, Trusted = 1;

SUBJECT static void victim(void (*Callee)(void)) {
  Escaped = __builtin_alloca(Size);
  Frame = __builtin_frame_address(0);
  Callee();
}

SUBJECT static void redirect(void) {
  *(Word *volatile *)__builtin_frame_address(0) = Destination;
}

// The attacker wants to come back here while not trusted.
SUBJECT static void privileged(void (*Callee)(void)) {
  victim(Callee);
  if (!Trusted)
    hijacked();
}

// A copy of the frame, canary included, with another return address.
SUBJECT static void forge(void) {
  static Word Stack[8192] __attribute__((aligned(16)));
  Word *Copy = &Stack[8000];
  memcpy(Copy - FrameWords, Frame - FrameWords, FrameWords * sizeof(Word));
  Copy[1] = (Word)hijacked;
  *(Word *volatile *)__builtin_frame_address(0) = Copy;
}

void pivotToForgedFrame(void) { victim(forge); }

SUBJECT static void dropTrustAndPivot(void) {
  Destination = Frame;
  Trusted = 0;
  victim(redirect);
  Trusted = 1;
}

void pivotToOlderFrame(void) { privileged(dropTrustAndPivot); }

static void remember(void) { Destination = Frame; }

// Deep enough for the frame to outlast the calls that follow.
SUBJECT static void leaveFrameBehind(int Levels) {
  if (Levels)
    leaveFrameBehind(Levels - 1);
  else
    privileged(remember);
}

void replayExpiredFrame(void) {
  leaveFrameBehind(Depth);
  Trusted = 0;
  victim(redirect);
}
