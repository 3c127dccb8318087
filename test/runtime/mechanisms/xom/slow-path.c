// The slow path's exact bounds, and the registers that it and the %gs helper
// keep. The holes are reserved, also where the kernel put the vDSO in one.
//
// RUN: %clang_xom %checks -mno-red-zone -c %s -o %t.o
// RUN: %clang_xom %checks %t.o -o %t && %t
// RUN: %clang_xom %checks %t.o -static-pie -o %t && %t

#include "Inputs/code.h"

#include <asm/prctl.h>
#include <backstop/backstop.h>
#include <sys/mman.h>

extern const char __backstop_xom_start[], __backstop_xom_bound[];
void __backstop_xom_handler(const void *Address);

enum { Reach = 1 << 20 };
static volatile int Asked;

static int allow(const struct backstop_violation *What) {
  __asm__ volatile("xorps %%xmm0, %%xmm0" ::: "xmm0");
  ++Asked;
  return BACKSTOP_ALLOW_READ;
}

#define CALL_WITH_R10(Function, Value)                                         \
  ({                                                                           \
    long A = 1, C = 2, D = 3, S = 4, Di = 5;                                   \
    register long R8 __asm__("r8") = 6;                                        \
    register long R11 __asm__("r11") = 7;                                      \
    register long R10 __asm__("r10") = (long)(Value);                          \
    register double X __asm__("xmm0") = 8;                                     \
    __asm__ volatile("call " Function                                          \
                     : "+a"(A), "+c"(C), "+d"(D), "+S"(S), "+D"(Di), "+r"(R8), \
                       "+r"(R11), "+r"(R10), "+x"(X)::"cc", "memory");         \
    REQUIRE(A == 1 && C == 2 && D == 3 && S == 4 && Di == 5);                  \
    REQUIRE(R8 == 6 && R11 == 7 && X == 8);                                    \
    R10;                                                                       \
  })

static void expect(int IsViolation, long Address) {
  Asked = 0;
  REQUIRE(CALL_WITH_R10("__backstop_xom_check_abort", Address) == Address);
  __backstop_xom_handler((const void *)Address);
  REQUIRE(Asked == 2 * IsViolation);
}

static void addBase(void) {
  REQUIRE(!syscall(SYS_arch_prctl, ARCH_SET_GS, 0x1000L));
  REQUIRE(CALL_WITH_R10("__backstop_xom_add_gs_base", 5) == 0x1005);
}

// This early, the helper does not know of FSGSBASE.
__attribute__((section(".preinit_array"),
               used)) static void (*Early)(void) = addBase;

int main(void) {
  __backstop_set_violation_handler(allow);
  long Start = (long)__backstop_xom_start, Bound = (long)__backstop_xom_bound;
  expect(0, 0);
  expect(0, Start + Reach - 1);
  expect(1, Start + Reach);
  expect(1, Bound - Reach - 1);
  expect(0, Bound - Reach);
  expect(0, -1);
  addBase();

  REQUIRE(!msync((void *)Start, Bound - Start, MS_ASYNC));
  for (long Offset = 0; Offset < Reach; Offset += 4096) {
    REQUIRE(!isReadable((char *)Start + Reach + Offset));
    REQUIRE(!isReadable((char *)Bound - 2L * Reach + Offset));
  }
}
