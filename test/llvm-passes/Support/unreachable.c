// Control that reaches code marked unreachable, or comes back from a noreturn
// call, runs into the next function. Each mechanism stops it, under LTO too.

// DEFINE: %{stopped} = not --crash %t call | count 0 && not --crash %t mark | count 0
// RUN: %clang_plain -O2 %s -o %t
// RUN: %t call | FileCheck %s && %t mark | FileCheck %s
// CHECK: granted

// RUN: %clang_shadowstack -O2 %s -o %t && %{stopped}
// RUN: %clang_shadowstack -O2 -flto=thin -fuse-ld=lld %s -o %t && %{stopped}

// With these the next code would not run anyway, so look for the traps.
// DEFINE: %{traps} = -S %s -o - | FileCheck %s --check-prefix=TRAPS
// RUN: %clang_shadowstack -O0 %{traps}
// RUN: %clang_splitstack -O2 %{traps}
// RUN: %clang_xom -O2 %{traps}
// RUN: %clang_diversify -O2 %{traps}
// TRAPS-COUNT-3: ud2

// A module that asks for nothing is left alone.
// RUN: %clang_plain -O2 -S -emit-llvm %s -o - | %llc | not grep ud2

#include <string.h>
#include <unistd.h>

#define OPAQUE __attribute__((weak))

OPAQUE void comesBack(void) {}
_Noreturn void refuse(void) __attribute__((alias("comesBack")));

OPAQUE void grant(void) { _exit(write(STDOUT_FILENO, "granted\n", 8) != 8); }

OPAQUE void endsInCall(void) { refuse(); }
OPAQUE void afterCall(void) { grant(); }

OPAQUE void endsInMark(void) {
  comesBack();
  __builtin_unreachable();
}
OPAQUE void afterMark(void) { grant(); }

int main(int Argc, char **Argv) {
  (Argc > 1 && !strcmp(Argv[1], "call") ? endsInCall : endsInMark)();
}
