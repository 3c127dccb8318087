// An unprotected library that calls a protected one without depending on it, so
// its constructor can run first.

#include "split.h"

double work(int Factor, double Value);

__attribute__((constructor)) static void construct(void) {
  REQUIRE(work(3, 1.5) == 4.5);
}
