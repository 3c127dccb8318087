// The smallest program with a violation.

#include "hijack.h"

int main(void) {
  hijack();
  return 0;
}
