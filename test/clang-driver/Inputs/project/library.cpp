// A C++ library that unwinds its stack and then overwrites a return address.

#include "hijack.h"

extern "C" int enterLibrary() {
  try {
    throw 1;
  } catch (int) {
    hijack();
  }
  return 1;
}
