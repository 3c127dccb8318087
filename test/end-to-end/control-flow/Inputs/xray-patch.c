// Patches XRay's sleds at start-up. A patched sled overwrites %r10 and calls
// out, even in a function that the compiler took for a leaf.

#include <stdio.h>
#include <stdlib.h>

// XRay's own header is C++.
int __xray_set_handler(void (*Handler)(int Function, int Event));
int __xray_patch(void);

static long Events;

__attribute__((xray_never_instrument)) static void count(int Function,
                                                         int Event) {
  Events += Function > 0 && Event >= 0;
}

__attribute__((constructor, xray_never_instrument)) static void patch(void) {
  if (!__xray_set_handler(count) || __xray_patch() != 1)
    abort();
}

__attribute__((destructor, xray_never_instrument)) static void report(void) {
  printf("%ld events\n", Events);
}
