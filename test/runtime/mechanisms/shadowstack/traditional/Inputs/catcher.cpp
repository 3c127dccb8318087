// Unprotected code in which unwinding ends.

#include <csetjmp>

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp, bugprone-empty-catch)

static thread_local jmp_buf Target;

void jumpOut() { longjmp(Target, 1); }

void callAndCatch(void (*Function)()) {
  try {
    if (!setjmp(Target))
      Function();
  } catch (int) {
  }
}

// NOLINTEND(modernize-avoid-setjmp-longjmp, bugprone-empty-catch)
