// Overwrites a return address in hijack(). Valid as C and as C++.

#include "hijack.h"
#include <stdio.h>

int main(void) {
  hijack();
  puts("RETURNED");
  return 0;
}
