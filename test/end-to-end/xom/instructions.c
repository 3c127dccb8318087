// Every kind of instruction that reads memory is kept from reading code.
//
// RUN: %every_mode %s
// RUN: %clang_xom -O2 %s -o %t && %t stopped
//
// To the hardware a read-modify-write is a write, which gets a plain SIGSEGV.
// RUN: %if pkeys %{ %clang_xom -O2 %pkeys -DKEYS_ONLY %s -o %t && not %t stopped 2>&1 | \
// RUN:   FileCheck %s --check-prefix=KEYS --implicit-check-not=status %}
// KEYS: readModifyWrite: wait status 0x{{8?}}b
// KEYS: exchange: wait status 0x{{8?}}b
// KEYS: wideCompareAndSwap: wait status 0x{{8?}}b
//
// The readers do use the instructions that they are named for.
// RUN: %clang_xom -O2 %s -S -o - | FileCheck %s

#include "Inputs/readers.h"

#include <asm/prctl.h>
#include <emmintrin.h>
#include <sys/syscall.h>

// CHECK-LABEL: {{^}}plain:
// CHECK: movq 8(%rdi), %rax
READER(plain) { return ((uint64_t *)P)[1]; }

// CHECK-LABEL: {{^}}indexed:
// CHECK: movl (%rdi,%r{{..}},4)
READER(indexed) { return ((uint32_t *)P)[OPAQUE(3L)]; }

// The base is harmless, and the index leads from it to the code.
static char Table[8] = {1};
READER(wildIndex) {
  return ((volatile char *)Table)[OPAQUE((uintptr_t)P - (uintptr_t)Table)];
}

READER(wildStackIndex) {
  volatile char Local[8] = {1};
  return Local[OPAQUE((uintptr_t)P - (uintptr_t)Local)];
}

READER(wideOffset) { return ((volatile char *)OPAQUE(P - (1 << 30)))[1 << 30]; }

READER(negativeOffset) {
  return ((volatile char *)OPAQUE(P + (1 << 30)))[-(1 << 30)];
}

// CHECK-LABEL: {{^}}folded:
// CHECK: imulq (%rdi)
READER(folded) { return OPAQUE(3UL) * *(uint64_t *)P; }

// CHECK-LABEL: {{^}}compared:
// CHECK: cmpb $48, (%rdi)
READER(compared) { return *P == '0'; }

// CHECK-LABEL: {{^}}conditionalMove:
// CHECK: cmov{{.*}} (%rdi)
READER(conditionalMove) {
  uint64_t Other = OPAQUE(1UL), Five = OPAQUE(5UL), Loaded = *(uint64_t *)P;
  return __builtin_unpredictable(Five > 2) ? Loaded : Other;
}

// CHECK-LABEL: {{^}}readModifyWrite:
// CHECK: addl $5, (%rdi)
READER(readModifyWrite) {
  *(int *)P += 5;
  return 1;
}

// CHECK-LABEL: {{^}}exchange:
// CHECK: xchgq {{.*}}(%rdi)
READER(exchange) {
  return __atomic_exchange_n((uint64_t *)P, 0, __ATOMIC_SEQ_CST);
}

// CHECK-LABEL: {{^}}wideCompareAndSwap:
// CHECK: cmpxchg16b
__attribute__((target("cx16"))) uint64_t wideCompareAndSwap(char *);
READER(wideCompareAndSwap) {
  return __sync_val_compare_and_swap((__int128 *)P, 0, 0);
}

// CHECK-LABEL: {{^}}indirectCall:
// CHECK: callq *512(%rdi)
READER(indirectCall) { return (*(uint64_t (**)(void))(P + PointerAt))() + 1; }

// CHECK-LABEL: {{^}}indirectTailCall:
// CHECK: jmpq *512(%rdi)
READER(indirectTailCall) { return (*(uint64_t (**)(void))(P + PointerAt))(); }

// CHECK-LABEL: {{^}}pushed:
// CHECK: pushq (%r
__attribute__((weak)) uint64_t seventh(long A, long B, long C, long D, long E,
                                       long F, long G, long H) {
  return A + B + C + D + E + F + G + H;
}
READER(pushed) { return seventh(1, 2, 3, 4, 5, 6, *(long *)P, 8) + 1; }

// CHECK-LABEL: {{^}}x87:
// CHECK: fldt (%rdi)
READER(x87) {
  static volatile union {
    long double Number;
    uint64_t Bits;
  } Copy;
  Copy.Number = *(volatile long double *)P * 2;
  return Copy.Bits;
}

// CHECK-LABEL: {{^}}vector:
// CHECK: {{p.*}} (%rdi), %xmm
READER(vector) {
  __m128i Sum = _mm_sad_epu8(_mm_set1_epi8(OPAQUE((char)1)), *(__m128i *)P);
  return _mm_cvtsi128_si64(Sum);
}

// CHECK-LABEL: {{^}}stringCopy:
// CHECK: rep;movs
struct Large {
  uint64_t Words[60];
};
__attribute__((weak)) uint64_t byValue(struct Large L) { return L.Words[3]; }
READER(stringCopy) { return byValue(*(struct Large *)P) + 1; }

// CHECK-LABEL: {{^}}segmentFS:
// CHECK: movq %fs:(%r
READER(segmentFS) {
  uintptr_t Base = (uintptr_t)__builtin_thread_pointer();
  return *(uint64_t __seg_fs *)OPAQUE((uintptr_t)P - Base);
}

// CHECK-LABEL: {{^}}segmentGS:
// CHECK: movq %gs:(%r
READER(segmentGS) {
  uintptr_t Base = 0;
#ifndef __SANITIZE_SHADOWSTACK__
  syscall(SYS_arch_prctl, ARCH_SET_GS, 0x12345000);
#endif
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  return *(uint64_t __seg_gs *)OPAQUE((uintptr_t)P - Base);
}

static __thread volatile char PerThread[8];
READER(wildThreadLocalIndex) {
  return PerThread[OPAQUE((uintptr_t)P - (uintptr_t)PerThread)];
}

READER(assemblyOperand) {
  uint64_t Value;
  __asm__("movq %1, %0" : "=r"(Value) : "m"(((uint64_t *)P)[OPAQUE(2L)]));
  return Value;
}

READER(assemblyGoto) {
  uint64_t Kept = OPAQUE(7UL);
  __asm__ goto("cmpb $48, %0; je %l1" : : "m"(*P) : "cc" : Equal);
  return P[OPAQUE(1L)];
Equal:
  return Kept;
}

READER(assemblyMoveString) {
  uint64_t Value = 0, *To = &Value, Count = sizeof(Value);
  __asm__("rep movsb" : "+S"(P), "+D"(To), "+c"(Count) : : "memory");
  return Value;
}

#define MOVES_STRING(Name, Text)                                               \
  READER(Name) {                                                               \
    uint64_t Value = 0, *To = &Value, Count = 2;                               \
    __asm__("" Text : "+S"(P), "+D"(To), "+c"(Count) : : "memory");            \
    return Value;                                                              \
  }
MOVES_STRING(assemblyIntelSuffix, "rep movsd")
MOVES_STRING(assemblyEitherSuffix, "rep movs{l|d}")

READER(assemblyScanString) {
  uint64_t Count = -1;
  __asm__("repne; scasb" : "+D"(P), "+c"(Count) : "a"(0) : "memory");
  return Count;
}

// The flags and every register are in use around the read.
READER(underPressure) {
  uint64_t V[14];
  for (int I = 0; I < 14; ++I)
    V[I] = OPAQUE((uint64_t)I);
  unsigned long long Carry = 0;
  for (long I = 0; I < OPAQUE(8L); ++I) {
#pragma clang loop unroll(full)
    for (int J = 0; J < 14; ++J)
      V[J] = __builtin_addcll(
          V[J] * 0x10001, ((uint64_t *)P)[(I ^ V[0] % 2) + J], Carry, &Carry);
  }
  uint64_t Sum = Carry;
  for (int I = 0; I < 14; ++I)
    Sum = Sum * 3 + V[I];
  return Sum;
}
