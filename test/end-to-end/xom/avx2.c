// Masked loads and gathers. A lane that is off may point at code.
//
// RUN: %clang_xom -O2 -mavx2 %s -S -o - | FileCheck %s
// RUN: %if cpu-avx2 %{ %every_mode -mavx2 %s %}

// CHECK-DAG: vpgatherdd
// CHECK-DAG: vpgatherdq
// CHECK-DAG: vpgatherqq
// CHECK-DAG: vpgatherqd
// CHECK-DAG: vpmaskmovq

#include "Inputs/avx.h"

READER(masked) {
  __m256i Mask = hidden(_mm256_setr_epi64x(0, 0, -1, 0));
  return sumOf(_mm256_maskload_epi64((long long *)P, Mask));
}

// The first gather must go through, whatever P is.
READER(disabledLane) {
  __m256i Mask = hidden(_mm256_setr_epi64x(-1, -1, -1, INT64_MAX));
  __m256i Zero = _mm256_setzero_si256();
  return sumOf(_mm256_mask_i64gather_epi64(Zero, (long long *)Harmless,
                                           lastLaneAt(Secret), Mask, 1)) +
         *P;
}
