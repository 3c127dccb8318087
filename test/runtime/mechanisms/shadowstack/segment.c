// Without %gs there is no protection, so the process stops and says why.
//
// RUN: %clang_shadowstack -O2 %s -Wl,--wrap=getauxval -o %t
// RUN: %clang_shadowstack -O2 %s -Wl,--wrap=getauxval -static -o %t.static
// RUN: %clang_plain -O2 %s -Wl,--wrap=getauxval -o %t.plain
// RUN: %caught %t && %hijacked %t.plain
//
// The FSGSBASE instructions are not needed.
// RUN: %clang_shadowstack -O2 %s -Wl,--wrap=getauxval -DNO_FSGSBASE -o %t.old
// RUN: %caught %t.old
//
// RUN: %clang_plain %S/Inputs/sandbox.c -o %t.sandbox
// RUN: not %t.sandbox reset-gs %t 2>&1 | FileCheck %s --check-prefix=RESET
// RESET: ERROR: Backstop: gs-unavailable: the %gs base cannot be set: it does not keep its value
// RESET-NEXT: HINT: build with -fsanitize-shadowstack-layout=traditional
// RUN: not --crash %t.sandbox ignore-gs %t 2>&1 | FileCheck %s --check-prefix=RESET
// RUN: not --crash %t.sandbox ignore-gs %t.old 2>&1 | FileCheck %s --check-prefix=RESET
// RUN: not --crash %t.sandbox refuse-gs %t 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: ERROR: Backstop: gs-unavailable: the %gs base cannot be set: {{[Oo]}}peration not permitted
// RUN: not --crash %t.sandbox refuse-gs %t.static 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: ERROR: Backstop: shadow-setup-failed: no shadow for code that runs before start-up
//
// RUN: %t.plain take
// RUN: not --crash %t take 2>&1 | FileCheck %s --check-prefix=LATER
// RUN: not --crash %t.static take 2>&1 | FileCheck %s --check-prefix=LATER
// LATER: ERROR: Backstop: gs-in-use: the program tries to set the %gs base to 0x1234000
//
// A host that owns %gs, in the loading thread or in another.
// RUN: %clang_plain -O2 %S/Inputs/host.c -o %t.host
// RUN: %clang_shadowstack -O2 -fPIC -shared %S/Inputs/library.c -o %t.so
// RUN: not --crash %t.host thread 1:take-gs open=%t.so 1:exercise 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OWNED
// RUN: not --crash %t.host take-gs open=%t.so 2>&1 | FileCheck %s --check-prefix=OWNED
// OWNED: ERROR: Backstop: gs-in-use: the program has set the %gs base to 0x1234000
// OWNED-NEXT: HINT:
// RUN: not --crash %t.host open=%t.so thread 1:clear-gs 1:exercise 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CLEARED
// CLEARED: ERROR: Backstop: gs-in-use: the %gs base has been cleared

#include "Inputs/exercise.h"

#include <asm/prctl.h>
#include <errno.h>
#include <sys/auxv.h>

// NOLINTNEXTLINE(readability-identifier-naming)
int arch_prctl(int Code, unsigned long Address);
unsigned long __real_getauxval(unsigned long Type);

__attribute__((disable_sanitizer_instrumentation)) unsigned long
__wrap_getauxval(unsigned long Type) {
#ifdef NO_FSGSBASE
  if (Type == AT_HWCAP2)
    return 0;
#endif
  return __real_getauxval(Type);
}

int main(int Argc, char **Argv) {
  if (Argc > 1 && is(Argv[1], "take"))
    return arch_prctl(ARCH_SET_GS, 0x1234000);
  // Other requests reach the kernel.
  unsigned long Base = 0;
  REQUIRE(!arch_prctl(ARCH_GET_FS, (unsigned long)&Base));
  REQUIRE(Base == pthread_self() && arch_prctl(0, 0) == -1 && errno == EINVAL);
  runThread(exerciseThread, NULL);
  return 0;
}
