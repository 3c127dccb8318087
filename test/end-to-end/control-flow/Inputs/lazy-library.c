// The library of lazy-binding.c. Its calls of its own exported functions go
// through the PLT too, and one of them ends up in the executable.

#include "attack.h"

static long Cell;
static long *volatile Anywhere = &Cell;

SUBJECT long exportedLeaf(long X) {
  ATTACK();
  return *Anywhere = X + 1;
}

SUBJECT long tailTarget(long X) { return *Anywhere = X * 2; }

// Harmless here, but the executable has a definition of its own.
SUBJECT long interposed(ReturnSlot Callers) { return Callers == NULL; }

SUBJECT long callsLeaf(long X) {
  X = exportedLeaf(X);
  ATTACK();
  return X + 10;
}

SUBJECT long tailCalls(long X) {
  ATTACK();
  return tailTarget(X);
}

SUBJECT long callsInterposed(void) { return interposed(ownSlot()) + 1; }

static __thread long PerThread = 5;

// The source shows no call, but there is one of __tls_get_addr.
SUBJECT long usesThreadLocal(long X) {
  ATTACK();
  return PerThread += X;
}
