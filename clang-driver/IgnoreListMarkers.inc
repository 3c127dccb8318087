/* Prints a line marker for each ignore list: see CacheKey.h.

   The driver defines __BACKSTOP_LISTS as their number, and __BACKSTOP_LIST_N as
   the operands of the Nth #line. Including itself is this file's only way to
   loop. It must be valid in every dialect, C89 too. */

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"

#define __BACKSTOP_JOIN(A, B) A##B
#define __BACKSTOP_LIST(N) __BACKSTOP_JOIN(__BACKSTOP_LIST_, N)

#if __INCLUDE_LEVEL__ < __BACKSTOP_LISTS
#include __FILE_NAME__
#endif
#line __BACKSTOP_LIST(__INCLUDE_LEVEL__)

#pragma clang diagnostic pop
