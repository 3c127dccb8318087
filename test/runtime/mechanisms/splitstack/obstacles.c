// Isolation works although mappings that were made before start-up are in the
// mirror's way.
//
// DEFINE: %{pages} =
// DEFINE: %{flags} =
// DEFINE: %{build} = %clang_plain -O2 -c -DPAGES=%{pages} %s -o %t.o && \
// DEFINE:   %clang_splitstack -O2 %isolate %{flags} %s %t.o -o %t
// DEFINE: %{start} = %run BACKSTOP_OPTIONS=verbosity=1 prlimit --stack=8388608: %t
// CHECK: shadow mirror: [[LAYOUT]]
// CHECK: EXITED WITH 0
//
// A gap with a TiB to spare.
// REDEFINE: %{pages} = "(10L<<40),(75L<<40)"
// RUN: %{build} && %{start} | FileCheck %s -DLAYOUT=whole
//
// One that would leave the mirror's place too easy to guess.
// REDEFINE: %{pages} = "(10L<<40),(74L<<40)+(16<<20)"
// RUN: %{build} && %{start} | FileCheck %s -DLAYOUT=sparse
//
// In a static program Oscar comes first.
// REDEFINE: %{pages} = "(85L<<40),(115L<<40)"
// REDEFINE: %{flags} = -fsanitize=oscar -static
// RUN: %{build} && %{start} | FileCheck %s -DLAYOUT=whole

#ifdef PAGES

#include <sys/mman.h>
#include <sys/syscall.h>

static const long Pages[] = {PAGES};
static int Mapped;

// libc is not ready when a resolver runs.
static long mapPage(long Address) {
  register long Flags __asm__("r10") =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  register long File __asm__("r8") = -1;
  register long Offset __asm__("r9") = 0;
  long Result = SYS_mmap;
  __asm__ volatile("syscall"
                   : "+a"(Result)
                   : "D"(Address), "S"(4096L), "d"((long)PROT_NONE), "r"(Flags),
                     "r"(File), "r"(Offset)
                   : "rcx", "r11", "memory");
  return Result;
}

static int countMapped(void) { return Mapped; }

static int (*resolve(void))(void) {
  for (int I = 0; I < 2; ++I)
    Mapped += mapPage(Pages[I]) == Pages[I];
  return countMapped;
}

int countObstacles(void) __attribute__((ifunc("resolve")));

#else

#include "Inputs/split.h"

int countObstacles(void);

int main(void) {
  REQUIRE(countObstacles() == 2);
  exercise();
}

#endif
