// A test suite. With BREAK, one test fails, and a crash loses another.

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  puts("ok first");
  puts("not ok hopeless");
#ifdef BREAK
  puts("not ok second");
  fflush(stdout);
  abort();
#endif
  puts("ok second");
  puts("ok third");
}
