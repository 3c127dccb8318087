//===- Zeroing.h - Wiping memory --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ZEROING_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ZEROING_H

#include "arch/x86_64/Vector.h"

namespace backstop::freeguard {

constexpr size_t MaxInlineWipe = 80;

/// Zeroes from 8 to MaxInlineWipe bytes. The stores overlap, since no branch
/// could predict the size.
__attribute__((always_inline)) inline void wipeInline(uintptr_t Start,
                                                      size_t Size) {
  char *Bytes = reinterpret_cast<char *>(Start);
  if (Size < 16) {
    __builtin_memset(Bytes, 0, 8);
    __builtin_memset(Bytes + Size - 8, 0, 8);
    return;
  }
#pragma GCC unroll 8
  for (size_t Offset = 0; Offset < MaxInlineWipe; Offset += 16)
    __builtin_memset(Bytes + min(Offset, Size - 16), 0, 16);
}

/// \p Size is a multiple of 8, and not zero.
inline bool isZero(uintptr_t Start, size_t Size) {
  return arch::areZero(Start, 0, 1, Size);
}

/// Is like isZero(), but quick for a page that holds data.
bool isZeroPage(uintptr_t Page);

/// Zeroes whole pages only if they are not zero already. The program may never
/// have touched them, and then they take no memory.
void wipeSparingly(uintptr_t Start, size_t Size);

/// Whether the calling thread is in wipeSparingly().
bool isWiping();

inline void wipe(uintptr_t Start, size_t Size) {
  if (Size < PageSize)
    __builtin_memset(reinterpret_cast<void *>(Start), 0, Size);
  else
    wipeSparingly(Start, Size);
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ZEROING_H
