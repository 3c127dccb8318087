// Deep calls, to be made on a stack or in a state that is under test.

#ifndef BACKSTOP_TEST_NEST_H
#define BACKSTOP_TEST_NEST_H

#include "attack.h"

// Calls Innermost, if there is one, below Depth protected frames. Returns Depth.
SUBJECT static long nest(long Depth, void (*Innermost)(void)) {
  if (Depth == 0) {
    if (Innermost)
      Innermost();
    return 0;
  }
  long (*volatile Self)(long, void (*)(void)) = nest;
  return Self(Depth - 1, Innermost) + 1;
}

#endif // BACKSTOP_TEST_NEST_H
