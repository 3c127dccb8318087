// Unprotected ifunc resolvers call protected code, which goes deep into the
// stack and switches to another.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_plain -O1 -fPIC -fno-plt -c %S/Inputs/resolvers.c -o got.o
// RUN: %clang_plain -O1 -fPIE -c %S/Inputs/resolvers.c -o plt.o
// RUN: %clang_plain -c %S/Inputs/resolvers-main.c -o main.o
// RUN: %clang_plain -DOPEN %S/Inputs/resolvers-main.c -o open
// DEFINE: %{run} = prlimit --stack=8388608
//
// DEFINE: %{protect} = %clang_shadowstack
// DEFINE: %{link} = %{protect} -fuse-ld=bfd
// DEFINE: %{programs} = %{link} main.o got.o code.o -u called -o a && %{run} ./a && \
// DEFINE:   %{link} main.o plt.o code.o -no-pie -Wl,--gc-sections -o a && %{run} ./a && \
// DEFINE:   %{link} main.o plt.o code.o -static -o a && %{run} ./a
// DEFINE: %{libraries} = %{link} -shared got.o pic.o -o a.so && %{run} ./open ./a.so && \
// DEFINE:   %clang_plain main.o ./a.so -o a && %{run} ./a
// RUN: %{protect} -O2 -c %s -o code.o && %{protect} -O2 -fPIC -c %s -o pic.o
// RUN: %{programs} && %{libraries}
// RUN: %{link} -shared got.o pic.o -static-libsan -o a.so && %{run} ./open ./a.so
// REDEFINE: %{link} = %{protect} -fuse-ld=lld
// RUN: %{programs} && %{libraries}
// REDEFINE: %{link} = %{protect} -fuse-ld=gold
// RUN: %if ld.gold %{ %{programs} && %{libraries} %}
// REDEFINE: %{link} = %{protect} -fuse-ld=mold
// RUN: %if ld.mold %{ %{programs} && %{libraries} %}
//
// REDEFINE: %{link} = %{protect}
// REDEFINE: %{protect} = %clang_shadowstack %traditional
// RUN: %{protect} -O2 -c %s -o code.o && %{protect} -O2 -fPIC -c %s -o pic.o
// RUN: %{programs} && %{libraries}
//
// REDEFINE: %{protect} = %clang_splitstack
// RUN: %{protect} -O2 -c %s -o code.o && %{programs}
// RUN: %{protect} -O2 -fPIC -shared got.o %s -o a.so && %{run} ./open ./a.so
// RUN: %clang_plain main.o ./a.so -o a && %{run} ./a
//
// A violation there is reported, also to a hook that needs the shadow.
// RUN: %clang_plain -O2 -fno-plt -DHIJACK %s main.o plt.o -o a && %{run} ./a | FileCheck %s --check-prefix=PLAIN
// RUN: %clang_shadowstack -O2 -fno-plt -DHIJACK %s main.o plt.o -o a
// RUN: not --crash %{run} ./a 2>&1 | FileCheck %s --implicit-check-not=HIJACKED
// PLAIN: HIJACKED
// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: ABORTING

#include "hijack.h"

// Nothing here needs a relocation, which might not have been applied yet.
#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

SUBJECT int sink(int Depth) {
  volatile char Frame[4096];
  Frame[0] = 1;
  return Depth ? sink(Depth - 1) + Frame[0] : 0;
}

static int Reached;
static void onOtherStack(void) { Reached = sink(4); }

__attribute__((naked, noinline)) static void callOn(char *Top,
                                                    void (*Function)(void)) {
  __asm__("push %rbp; mov %rsp, %rbp; mov %rdi, %rsp; call *%rsi; leave; ret");
}

__attribute__((visibility("hidden"))) int probe(void) {
  static _Alignas(16) char Other[64 << 10];
  int IsRight = sink(1000) == 1000;
#ifdef HIJACK
  hijack();
#endif
  callOn(Other + sizeof(Other), onOtherStack);
  IsRight &= Reached == 4;
  return IsRight;
}

#ifdef HIJACK
const char *__backstop_default_options(void) {
  return sink(1) == 1 ? "symbolize=0" : "";
}
#endif
