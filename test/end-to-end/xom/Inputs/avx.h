// Readers for gathers, which AVX2 and AVX-512 both have.

#ifndef BACKSTOP_TEST_AVX_H
#define BACKSTOP_TEST_AVX_H

#include "readers.h"

#include <immintrin.h>

static const uint64_t Harmless[4] = {1, 2, 3, 4};

static uint64_t sumOf(__m256i V) { return V[0] + V[1] + V[2] + V[3]; }

__attribute__((target("avx"))) static __m256i hidden(__m256i V) {
  __asm__ volatile("" : "+v"(V));
  return V;
}

/// Offsets from Harmless, of which only the last leads to \p P.
static __m256i lastLaneAt(const char *P) {
  return hidden(_mm256_setr_epi64x(0, 8, 16, (intptr_t)P - (intptr_t)Harmless));
}

READER(gatherWords) {
  __m256i Index = hidden(_mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
  return sumOf(_mm256_i32gather_epi32((int *)P, Index, 4));
}

READER(gatherNegative) {
  __m128i Index = _mm256_castsi256_si128(hidden(_mm256_set1_epi32(-(1 << 26))));
  return sumOf(
      _mm256_i32gather_epi64((long long *)OPAQUE(P + (1 << 29)), Index, 8));
}

READER(gatherLastLane) {
  return sumOf(_mm256_i64gather_epi64((long long *)Harmless, lastLaneAt(P), 1));
}

READER(gatherNarrowLastLane) {
  return _mm256_i64gather_epi32((int *)Harmless, lastLaneAt(P), 1)[1];
}

#endif // BACKSTOP_TEST_AVX_H
