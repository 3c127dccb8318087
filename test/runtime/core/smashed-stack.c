// The trace survives an overflow across many frames, of every kind.

// RUN: %clang_plain -O2 %s -o %t && %run %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: KILLED BY SIG{{SEGV|BUS}}

// DEFINE: %{check} = -g %s -o %t && %run %t | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %clang_shadowstack -O2 %{check}
// RUN: %clang_shadowstack -O2 -fno-omit-frame-pointer %{check}
// RUN: %clang_shadowstack -O0 -DFILL=0 -static %{check}
// RUN: %clang_shadowstack -Os -DFILL=0xff -fstack-clash-protection %{check}
// Over the kernel's signal frame too.
// RUN: %clang_shadowstack -O2 -DBEYOND=512 -g %s -o %t
// RUN: %run %t | FileCheck %s --check-prefix=BEYOND
// BEYOND: in onSignal
// BEYOND: in main
// BEYOND: KILLED BY SIGABRT

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#ifndef FILL
#define FILL 'A'
#endif
#ifndef BEYOND
#define BEYOND 0
#endif
#define FRAME __attribute__((noinline, disable_tail_calls))

static char *volatile Limit;
static void *volatile Escape;
static void *(*volatile Fill)(void *, int, size_t) = memset;
static volatile size_t Size = 200;

// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: #0 {{.*}} in overflow {{.*}}smashed-stack.c:[[#@LINE+4]]
FRAME static void overflow(void) {
  char Buffer[32];
  Fill(Buffer, FILL, Limit - Buffer);
}

// CHECK-NEXT: #1 {{.*}} in large {{.*}}smashed-stack.c:[[#@LINE+4]]
FRAME static void large(void) {
  char Buffer[3000];
  Escape = Buffer;
  overflow();
  Escape = NULL;
}

// CHECK-NEXT: #2 {{.*}} in dynamic {{.*}}smashed-stack.c:[[#@LINE+3]]
FRAME static void dynamic(void) {
  Escape = alloca(Size);
  large();
  Escape = NULL;
}

// CHECK-NEXT: #3 {{.*}} in aligned {{.*}}smashed-stack.c:[[#@LINE+4]]
FRAME static void aligned(void) {
  _Alignas(256) char Buffer[8];
  Escape = Buffer;
  dynamic();
  Escape = NULL;
}

// Leaves no frame when optimised.
__attribute__((noinline)) static void tailCall(void) { aligned(); }

// CHECK: in recursive {{.*}}smashed-stack.c:[[#@LINE+7]]
// CHECK-NEXT: in recursive {{.*}}smashed-stack.c:[[#@LINE+4]]
// CHECK-NEXT: in recursive {{.*}}smashed-stack.c:[[#@LINE+3]]
FRAME static void recursive(int Depth) {
  if (Depth)
    recursive(Depth - 1);
  else
    tailCall();
}

// CHECK-NEXT: in indirect {{.*}}smashed-stack.c:[[#@LINE+3]]
FRAME static void indirect(void) {
  void (*volatile Callee)(int) = recursive;
  Callee(2);
}

// The overflow ends here, having taken this frame's saved rbp.
// CHECK-NEXT: in onSignal {{.*}}smashed-stack.c:[[#@LINE+5]]
FRAME static void onSignal(int Signal) {
  (void)Signal;
  // NOLINTNEXTLINE(bugprone-signal-handler)
  Limit = (char *)__builtin_frame_address(0) + sizeof(void *) + BEYOND;
  indirect(); // NOLINT(bugprone-signal-handler)
}

// CHECK: in compare {{.*}}smashed-stack.c:[[#@LINE+2]]
FRAME static int compare(const void *A, const void *B) {
  raise(SIGUSR1);
  return A < B;
}

// CHECK: in main {{.*}}smashed-stack.c:[[#@LINE+4]]
int main(void) {
  int Values[2] = {0};
  signal(SIGUSR1, onSignal);
  qsort(Values, 2, sizeof(int), compare);
  return 0;
}

// CHECK: in _start
// CHECK-EMPTY:
// CHECK-NEXT: HINT: {{[78]}} more return addresses were overwritten
// CHECK: KILLED BY SIGABRT
