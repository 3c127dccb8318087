/* Valid as C89 and as C++98. It says whether the shadow stack is on. */
#include <stdio.h>

int main(void) {
#ifdef __SANITIZE_SHADOWSTACK__
  puts("protected");
#else
  puts("plain");
#endif
  return 0;
}
