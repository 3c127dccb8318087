/* Prints line markers for compiler caches: see CacheKey.h.

   The driver defines __BACKSTOP_MARKERS as their number, and __BACKSTOP_MARKER_N
   as the operands of the Nth #line. Including itself is this file's only way to
   loop. It must be valid in every dialect, C89 too. */

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"

#define __BACKSTOP_JOIN(A, B) A##B
#define __BACKSTOP_MARKER(N) __BACKSTOP_JOIN(__BACKSTOP_MARKER_, N)

#if __INCLUDE_LEVEL__ < __BACKSTOP_MARKERS
#include __FILE_NAME__
#endif
#line __BACKSTOP_MARKER(__INCLUDE_LEVEL__)

#pragma clang diagnostic pop
