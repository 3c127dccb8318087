// The library for host.c.

#include "exercise.h"

void libraryExercise(void) { exercise(); }

// Leaves shadow pages behind, and returns an address above their frames.
void *libraryDescend(void) {
  REQUIRE(descend(100) == 100);
  return __builtin_frame_address(0);
}

// Has live protected frames while \p Callback runs.
__attribute__((disable_tail_calls)) void libraryCall(void (*Callback)(void)) {
  Callback();
}

// As a thread's first call, this has live arguments while the thread is set up.
double librarySum(long A, long B, long C, long D, long E, long F, double G,
                  double H, long double I) {
  REQUIRE(descend(1) == 1);
  return (double)(A + 2 * B + 3 * C + 4 * D + 5 * E + 6 * F) + G * H +
         (double)I;
}

#ifdef __SANITIZE_SHADOWSTACK__
// Whether this library's calls still take the slow way through the runtime.
extern long __backstop_mirror_thread __attribute__((visibility("hidden")));
int libraryIsPending(void) {
  return !__backstop_mirror_thread ||
         !*(long *)((char *)__builtin_thread_pointer() +
                    __backstop_mirror_thread);
}
#endif

// A resolver that calls protected code while the library is being relocated.
static int one(void) { return 1; }
__attribute__((used)) static int (*resolveOne(void))(void) {
  static int (*volatile Descend)(int);
  Descend = descend;
  return Descend(2) == 2 ? one : NULL;
}
static int resolved(void) __attribute__((ifunc("resolveOne")));
int libraryResolved(void) { return resolved(); }
