// Misbehaves as it is told to, and mostly just when it is protected.

#include <stdio.h>

#if defined(__SANITIZE_SHADOWSTACK__) || defined(__SANITIZE_SPLITSTACK__)
enum { Protected = 1 };
#else
enum { Protected = 0 };
#endif

int main(void) {
  puts("the same");
#if defined(PRINTS)
  if (Protected)
    fputs("a report\n", stderr);
#elif defined(CRASHES)
  if (Protected)
    __builtin_trap();
#elif defined(BREAKS)
  _Static_assert(!Protected, "broken");
#elif defined(TAKES_R14)
  register long Value __asm__("r14") = 1;
  __asm__ volatile("" : : "r"(Value));
#elif defined(ALWAYS_FAILS)
  return 1;
#endif
}
