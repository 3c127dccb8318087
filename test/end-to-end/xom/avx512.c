// Loads under mask registers. They are always compiled, and run where they can.
//
// DEFINE: %{avx} = -mavx512f -mavx512vl
// RUN: %clang_xom -O2 %{avx} %s -S -o - | FileCheck %s
// RUN: %if cpu-avx512 %{ %every_mode %{avx} %s %}

#include "Inputs/avx.h"

// CHECK-LABEL: {{^}}masked:
// CHECK: cmpq __backstop_xom_bound@GOTPCREL(%rip), %rdi
// CHECK: vmovdqu64 (%rdi), %ymm0 {%k1} {z}
READER(masked) { return sumOf(_mm256_maskz_loadu_epi64(OPAQUE(4), P)); }

// CHECK-LABEL: {{^}}sixteenLanes:
// CHECK: vmovups %zmm[[INDEX:[0-9]+]], (%rsp)
// CHECK-NEXT: kmovw %k[[MASK:[0-9]]], 64(%rsp)
// CHECK-COUNT-15: cmpq __backstop_xom_bound
// CHECK: movslq 60(%rsp), %r11
// CHECK-NEXT: leaq (%rdi,%r11,4), %r11
// CHECK-NEXT: testb $128, 65(%rsp)
// CHECK-NEXT: cmoveq %rsp, %r11
// CHECK-NEXT: cmpq __backstop_xom_bound@GOTPCREL(%rip), %r11
// CHECK: vpgatherdd (%rdi,%zmm[[INDEX]],4), {{.*}} {%k[[MASK]]}
READER(sixteenLanes) {
  __m512i Index = _mm512_set1_epi32(OPAQUE(3));
  return _mm512_reduce_or_epi32(_mm512_mask_i32gather_epi32(
      _mm512_setzero_si512(), OPAQUE(0x8000), Index, P, 4));
}
