// A test suite. With BREAK, one test fails, and a crash loses another.

#include <stdio.h>
#include <stdlib.h>

// With PEEK, a read gets no range check.
int peek(const int *Address) {
  int Value = 0;
#ifdef PEEK
  __asm__("movl (%1), %0" : "=r"(Value) : "r"(Address));
#endif
  return Value;
}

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
