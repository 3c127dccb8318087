//===- Zeroing.cpp - Wiping memory, and seeing that it stayed wiped -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Zeroing.h"

namespace backstop::freeguard {

bool isZeroPage(uintptr_t Page) {
  constexpr size_t Head = 64;
  return isZero(Page, Head) && isZero(Page + Head, PageSize - Head);
}

void wipeSparingly(uintptr_t Start, size_t Size) {
  const uintptr_t End = Start + Size;
  auto WipeUpTo = [&](uintptr_t To) {
    __builtin_memset(reinterpret_cast<void *>(Start), 0, To - Start);
  };
  for (uintptr_t Page = alignUp(Start, PageSize); Page + PageSize <= End;
       Page += PageSize) {
    if (isZeroPage(Page)) {
      WipeUpTo(Page);
      Start = Page + PageSize;
    }
  }
  WipeUpTo(End);
}

} // namespace backstop::freeguard
