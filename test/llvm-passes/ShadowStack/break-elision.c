// Each case overwrites a return address in a way that a careless analysis
// would take for harmless.
//
// DEFINE: %{flags} =
// DEFINE: %{build} = %clang_plain %{flags} -fno-omit-frame-pointer %s -o %t.plain && \
// DEFINE:   %clang_shadowstack %{flags} -fno-omit-frame-pointer %s -o %t
// DEFINE: %{run} = for n in 0 1 2 3 4 5 6 7 8 9; do \
// DEFINE:   %t.plain $n | FileCheck %s --check-prefix=CONTROL || exit 1; \
// DEFINE:   env BACKSTOP_OPTIONS=symbolize=0 not --crash %t $n 2>&1 | FileCheck %s || exit 1; done
//
// REDEFINE: %{flags} = -O0
// RUN: %{build}
// RUN: sh -c '%{run}'
// REDEFINE: %{flags} = -O2
// RUN: %{build}
// RUN: sh -c '%{run}'
// REDEFINE: %{flags} = -Os -fPIC
// RUN: %{build}
// RUN: sh -c '%{run}'
// REDEFINE: %{flags} = -O3 -flto -fuse-ld=lld
// RUN: %{build}
// RUN: sh -c '%{run}'
//
// CONTROL: HIJACKED
// CHECK-NOT: HIJACKED
// CHECK: ERROR: Backstop: return-address-mismatch

#include "hijack.h"
#include <stdlib.h>

#define CASE __attribute__((noinline, disable_tail_calls)) static void

static void opaqueTarget(void) {}
static void (*volatile Opaque)(void) = opaqueTarget;
static volatile int Never;
static volatile long Zero;

CASE constantOffset(void) { OVERWRITE_RETURN_ADDRESS(); }

CASE variableIndex(void) {
  void *volatile Local[2];
  volatile long Index = ((long)RETURN_SLOT() - (long)Local) / 8;
  Local[Index] = (void *)hijacked;
}

CASE calleeWritesCaller(void) { storeHijacked(RETURN_SLOT()); }

CASE middle(void *volatile *Slot) { storeHijacked(Slot); }
CASE grandchildWrites(void) { middle(RETURN_SLOT()); }

__attribute__((noinline)) static void forward(void *volatile *Slot) {
  storeHijacked(Slot);
}
CASE tailCalleeWrites(void) { forward(RETURN_SLOT()); }

// Declares neither the store nor a clobber.
CASE assembly(void) { __asm__ volatile("mov %0, 8(%%rbp)" : : "r"(hijacked)); }

CASE pathThatSkipsTheSave(void) {
  if (__builtin_expect(Never, 0))
    Opaque();
  OVERWRITE_RETURN_ADDRESS();
}

// The save must take the register's copy, not the overwritten original.
CASE writeBeforeTheSave(void) {
  OVERWRITE_RETURN_ADDRESS();
  if (__builtin_expect(!Never, 0))
    Opaque();
  Zero = Zero + Zero * Zero;
}

CASE descend(void *volatile *Slot, int Depth) {
  if (Depth == 0)
    *Slot = (void *)hijacked;
  else
    descend(Depth == 2 ? RETURN_SLOT() : Slot, Depth - 1);
}
CASE recursion(void) { descend(NULL, 3 + Never); }

// The block that stores has no successor, yet the function returns.
CASE writeThenJumpBack(void) {
  static void *Buffer[5];
  extern void jumpTo(void **Buffer);
  if (__builtin_setjmp(Buffer))
    return;
  OVERWRITE_RETURN_ADDRESS();
  jumpTo(Buffer);
  __builtin_unreachable();
}
__attribute__((noinline)) void jumpTo(void **Buffer) {
  __builtin_longjmp(Buffer, 1);
}

int main(int Count, char **Arguments) {
  static void (*const volatile Cases[])(void) = {
      constantOffset,       variableIndex,      calleeWritesCaller,
      grandchildWrites,     tailCalleeWrites,   assembly,
      pathThatSkipsTheSave, writeBeforeTheSave, recursion,
      writeThenJumpBack};
  Cases[Arguments[Count - 1][0] - '0']();
  return EXIT_FAILURE;
}
