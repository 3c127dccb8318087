// --require excuses only what is shown not to be the program's, with symbols or
// without.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clangxx_plain -O2 -fPIC -DPLAIN -c %s -o plain.o
// RUN: %clangxx_shadowstack -O2 -fPIC -c %s -o main.o

// DEFINE: %{gate} = %verify --require=shadowstack
// DEFINE: %{flags} =
// DEFINE: %{link} = %clangxx_shadowstack %{flags} main.o
// DEFINE: %{fails} = not %{gate} bad | FileCheck %s --check-prefix
// DEFINE: %{check} = %{link} -o good && %{link} plain.o -o bad && \
// DEFINE:   %{gate} good && %{fails}=NAMED && \
// DEFINE:   strip -x good bad && %{gate} good && %{fails}=COUNT && \
// DEFINE:   strip good bad && %{gate} good && %{fails}=STRIPPED

// NAMED-DAG: but allocates() was built without it
// NAMED-DAG: but game::backstop::hit() was built without it
// NAMED-DAG: but inOddSection() was built without it
// NAMED-DAG: but __backstop_default_options was built without it
// NAMED-DAG: but frame_dummy was built without it
// NAMED-DAG: but construct() was built without it
// NAMED:     FAIL: 0 faults, 6 unmet
// COUNT:     FAIL: 0 faults, 6 unmet
// STRIPPED:  warning: there are no symbols; for names, verify the file before
// STRIPPED:  but function at 0x{{.*}} was built without it
// STRIPPED:  FAIL: 0 faults, 6 unmet

// REDEFINE: %{flags} = -fsanitize=freeguard
// RUN: %{check}
// REDEFINE: %{flags} = -shared
// RUN: %{check}
// REDEFINE: %{flags} = -no-pie -Wl,--gc-sections,-E
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=oscar -fuse-ld=lld -Wl,--gc-sections,-E
// RUN: %{check}
// REDEFINE: %{flags} = -fuse-ld=gold -Wl,--gc-sections,-E
// RUN: %if ld.gold %{ %{check} %}

// The runtime's list can be kept, and its loss is named.
// RUN: %clangxx_shadowstack main.o -o good
// RUN: llvm-strip --keep-section='*backstop*' good && %{gate} good
// RUN: llvm-strip --keep-section=.gnu.build.attributes_backstop.functions good -o bad
// RUN: %{fails}=UNLISTED
// UNLISTED: warning: the section .gnu.build.attributes_backstop is missing
// UNLISTED: was built without it, or is part of the runtime

// RUN: echo 012 > list
// RUN: llvm-objcopy --update-section .gnu.build.attributes_backstop=list good bad
// RUN: %status %verify bad | FileCheck %s --check-prefix=DAMAGED
// DAMAGED:      damaged: the list of the runtime's functions
// DAMAGED-NEXT: status 2

// Without unwind information, nothing parts code from the start-up code.
// RUN: echo 'int bare(int A) { return A + 1; }' | %clang_plain -x c - -c \
// RUN:   -fno-asynchronous-unwind-tables -fvisibility=hidden -o bare.o
// RUN: %clangxx_shadowstack -shared bare.o main.o -s -o bad && %{fails}=BARE
// BARE: but the code at 0x{{.*}}, which runs on from the start-up code
// BARE: FAIL: 0 faults, 1 unmet

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef PLAIN
int *allocates() { return new int; }

namespace game {
struct backstop {
  static int hit();
};
int backstop::hit() { return puts("hit") + 1; }
} // namespace game

__attribute__((section("plt_io"))) int inOddSection() { return puts("") + 2; }

extern "C" const char *__backstop_default_options() { return ""; }

int namesake() __asm__("frame_dummy");
int namesake() { return puts("") + 3; }

__attribute__((constructor)) static void construct() { puts("constructed"); }
#else
static void hook() { puts("hook"); }

// These come from libc_nonshared.a.
int main() {
  return atexit(hook) + at_quick_exit(hook) + pthread_atfork(hook, hook, hook);
}
#endif
