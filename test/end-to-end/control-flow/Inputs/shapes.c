// The program that the tests of code generation flags build.

#include "shapes.h"

int main(void) {
  printf("hash %lx\n", runShapes());
  return 0;
}
