// A function that calls setjmp finds its return address, by either entry, and
// so does one in another module.
//
// RUN: echo 'void *inLibrary(void) { return __builtin_return_address(0); }' | \
// RUN:   %clang_splitstack -O2 -fPIC -shared -x c - -o %t.so
// RUN: %clang_splitstack -O2 %s %t.so -o %t && %t
// RUN: %clang_splitstack -O0 %s %t.so -o %t && %t

#include "Inputs/split.h"

#include <backstop/backstop.h>
#include <setjmp.h>

typedef void *Finder(void);
Finder inLibrary;

NOINLINE static void *plain(void) { return __builtin_return_address(0); }

NOINLINE static void *anchored(void) {
  jmp_buf Target;
  if (!setjmp(Target))
    longjmp(Target, 1);
  return __builtin_return_address(0);
}

NOINLINE static void *fromProtected(Finder *volatile Find) { return Find(); }

BACKSTOP_NO_SPLITSTACK NOINLINE static void *fromOther(Finder *volatile Find) {
  return Find();
}

static Finder *volatile Last;

// Protected code runs between the call and its arrival, as a handler may.
BACKSTOP_NO_SPLITSTACK NOINLINE static void *afterCallback(void) {
  fromOther(plain);
  __attribute__((musttail)) return Last();
}

// It has an anchor below its locals.
NOINLINE static int fromLargeFrame(Finder *volatile Find) {
  char Large[1 << 16];
  __asm__ volatile("" : : "r"(Large));
  return (uintptr_t)plain() - (uintptr_t)fromLargeFrame < 256 &&
         (uintptr_t)Find() - (uintptr_t)fromLargeFrame < 256;
}

int main(void) {
  REQUIRE(fromLargeFrame(plain));
  REQUIRE(fromLargeFrame(inLibrary));
  REQUIRE(fromProtected(inLibrary) == fromProtected(plain));
  Last = inLibrary;
  REQUIRE(fromProtected(afterCallback) == fromProtected(plain));
  REQUIRE(fromProtected(anchored) == fromProtected(plain));
  REQUIRE((uintptr_t)fromOther(anchored) - (uintptr_t)fromOther < 64);
}
