//===- Presence.h - Leaving untouched pages alone ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OSCAR_PRESENCE_H
#define BACKSTOP_OSCAR_PRESENCE_H

#include "common/Syscall.h"

#include <sys/sysinfo.h>

namespace backstop::oscar {

inline bool systemMaySwap() {
  struct sysinfo Info = {};
  return failed(sys(SYS_sysinfo, &Info)) || Info.totalswap;
}

/// Calls \p Visit with each page of a mapped range that may hold data. Reading
/// the others could cost memory. A page in swap looks like one of them, so with
/// \p MayBeSwapped that is every page.
template <typename Function>
void forEachPresentPage(uintptr_t Start, size_t Size, bool MayBeSwapped,
                        Function Visit) {
  uint8_t States[512];
  for (size_t Done = 0; Done < Size; Done += sizeof(States) * PageSize) {
    const size_t Count = min(sizeof(States), (Size - Done) / PageSize);
    const bool IsKnown =
        !MayBeSwapped &&
        !failed(sys(SYS_mincore, Start + Done, Count * PageSize, States));
    for (size_t I = 0; I < Count; ++I)
      // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
      if (!IsKnown || States[I] & 1)
        Visit(Start + Done + I * PageSize);
  }
}

} // namespace backstop::oscar

#endif // BACKSTOP_OSCAR_PRESENCE_H
