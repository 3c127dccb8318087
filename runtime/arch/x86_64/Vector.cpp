//===- Vector.cpp - Loops that need the vector unit -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each loop has a version for AVX2 and a portable one. No branch could predict
// which words are pointers, so both store every word, and only the count
// depends on it.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Vector.h"
#include "arch/x86_64/CPU.h"

#include <cpuid.h>
#include <immintrin.h>

#define BACKSTOP_AVX2 __attribute__((target("avx2,bmi,popcnt")))

using namespace backstop;

__attribute__((noinline, target("xsave"))) static bool probeAvx2() {
  constexpr unsigned Needed = bit_OSXSAVE | bit_POPCNT, SavedStates = 6;
  unsigned Eax, Ebx, Ecx, Edx;
  return __get_cpuid(1, &Eax, &Ebx, &Ecx, &Edx) && (Ecx & Needed) == Needed &&
         (_xgetbv(0) & SavedStates) == SavedStates &&
         __get_cpuid_count(7, 0, &Eax, &Ebx, &Ecx, &Edx) && Ebx & bit_AVX2 &&
         Ebx & bit_BMI;
}

static bool hasAvx2() { return askOnce<probeAvx2>(); }

namespace {
/// For each set of a vector's four words, this has the permutation of halves
/// that moves them to the front.
struct Compactions {
  constexpr Compactions() {
    for (unsigned Set = 0; Set < 16; ++Set)
      for (unsigned Half = 0, Count = 0; Half < 8; ++Half)
        if (Set >> Half / 2 & 1)
          Orders[Set][Count++] = Half;
  }
  alignas(32) uint32_t Orders[16][8] = {};
};
} // namespace

BACKSTOP_AVX2 static inline __m256i load(const void *From) {
  return _mm256_loadu_si256(static_cast<const __m256i *>(From));
}

/// \p Count is a multiple of 4.
BACKSTOP_AVX2 static size_t findWithAvx2(const uintptr_t *Words, size_t Count,
                                         Range Wanted, uintptr_t *Found) {
  static constexpr Compactions Table;
  // The comparison is signed, so both sides are offset.
  constexpr uint64_t Sign = uint64_t(1) << 63;
  const __m256i Mask = _mm256_set1_epi64x(arch::AddressSpaceSize - 1);
  const __m256i Offset = _mm256_set1_epi64x(Sign - Wanted.Start);
  const __m256i Limit = _mm256_set1_epi64x(Sign + Wanted.size());
  uintptr_t *Next = Found;
#pragma GCC unroll 2
  for (size_t I = 0; I < Count; I += 4) {
    // The processor's own prefetcher stops at the end of each page.
    __builtin_prefetch(Words + I + 256);
    const __m256i Addresses = _mm256_and_si256(load(Words + I), Mask);
    const unsigned Set = _mm256_movemask_pd(_mm256_castsi256_pd(
        _mm256_cmpgt_epi64(Limit, _mm256_add_epi64(Addresses, Offset))));
    _mm256_storeu_si256(
        reinterpret_cast<__m256i *>(Next),
        _mm256_permutevar8x32_epi32(Addresses, load(Table.Orders[Set])));
    Next += __builtin_popcount(Set);
  }
  return Next - Found;
}

size_t arch::findAddresses(const uintptr_t *Words, size_t Count, Range Wanted,
                           uintptr_t *Found) {
  size_t Done = hasAvx2() ? alignDown(Count, 4) : 0;
  size_t FoundCount = Done ? findWithAvx2(Words, Done, Wanted, Found) : 0;
  for (; Done < Count; ++Done) {
    const uintptr_t Address = Words[Done] % AddressSpaceSize;
    Found[FoundCount] = Address;
    FoundCount += Address - Wanted.Start < Wanted.size();
  }
  return FoundCount;
}

/// \p Size is 32 or more.
BACKSTOP_AVX2 static bool areZeroWithAvx2(uintptr_t Start, size_t Stride,
                                          uint64_t Slots, size_t Size) {
  __m256i All = _mm256_setzero_si256();
  for (; Slots; Slots &= Slots - 1) {
    const char *Slot =
        reinterpret_cast<char *>(Start + __builtin_ctzl(Slots) * Stride);
    // The last load may overlap the one before.
    __m256i Own = load(Slot + Size - 32);
    size_t At = 0;
    for (; At + 64 < Size; At += 64)
      Own = _mm256_or_si256(
          Own, _mm256_or_si256(load(Slot + At), load(Slot + At + 32)));
    if (At + 32 < Size)
      Own = _mm256_or_si256(Own, load(Slot + At));
    All = _mm256_or_si256(All, Own);
  }
  return _mm256_testz_si256(All, All);
}

bool arch::areZero(uintptr_t Start, size_t Stride, uint64_t Slots,
                   size_t Size) {
  if (Size >= 32 && hasAvx2())
    return areZeroWithAvx2(Start, Stride, Slots, Size);
  uint64_t All = 0;
  for (; Slots; Slots &= Slots - 1) {
    const auto *Words =
        reinterpret_cast<uint64_t *>(Start + __builtin_ctzl(Slots) * Stride);
    // Most of the slots that come here have one word or three.
    const size_t Count = Size / sizeof(*Words);
    All |= Words[0] | Words[Count / 2] | Words[Count - 1];
    for (size_t I = 1; Count > 3 && I < Count; ++I)
      All |= Words[I];
  }
  return !All;
}
