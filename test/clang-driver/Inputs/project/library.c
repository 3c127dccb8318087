// The library half of a small project: it overwrites a return address.

#include "hijack.h"

int enterLibrary(void) {
  hijack();
  return 1;
}
