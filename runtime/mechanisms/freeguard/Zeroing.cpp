//===- Zeroing.cpp - Wiping memory ----------------------------------------===//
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

static thread_local bool IsWiping;

bool isWiping() { return IsWiping; }

static void setWiping(bool Now) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  IsWiping = Now;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

void wipeSparingly(uintptr_t Start, size_t Size) {
  setWiping(true);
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
  setWiping(false);
}

} // namespace backstop::freeguard
