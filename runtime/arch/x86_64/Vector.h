//===- Vector.h - Loops that need the vector unit ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the allocators may use these. The rest of the runtime leaves the vector
// registers alone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_VECTOR_H
#define BACKSTOP_ARCH_X86_64_VECTOR_H

#include "base/Range.h"

#include <emmintrin.h>

namespace backstop::arch {

/// Returns bit \p Bit of each of 64 \p Words.
template <unsigned Bit> inline uint64_t gatherBits(const uint32_t *Words) {
  uint64_t Bits = 0;
  for (unsigned I = 0; I < 64; I += 16) {
    auto Load = [&](unsigned Offset) {
      const auto *From = reinterpret_cast<const __m128i *>(Words + I + Offset);
      return _mm_slli_epi32(_mm_loadu_si128(From), 31 - Bit);
    };
    // Packing saturates, and so keeps the signs.
    const __m128i Bytes = _mm_packs_epi16(_mm_packs_epi32(Load(0), Load(4)),
                                          _mm_packs_epi32(Load(8), Load(12)));
    Bits |= uint64_t(_mm_movemask_epi8(Bytes)) << I;
  }
  return Bits;
}

/// Whether \p Size bytes, a multiple of 8, are zero at the start of each slot
/// that has a bit in \p Slots. The slots lie \p Stride bytes apart.
bool areZero(uintptr_t Start, size_t Stride, uint64_t Slots, size_t Size);

/// Copies those of \p Count \p Words to \p Found whose address bits lie in
/// \p Wanted, without the other bits. Returns how many there are. \p Found must
/// have room for all the words.
size_t findAddresses(const uintptr_t *Words, size_t Count, Range Wanted,
                     uintptr_t *Found);

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_VECTOR_H
