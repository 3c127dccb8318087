//===- Placement.h - Where the program's mappings may go --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator may unmap addresses to which stale pointers lead. Every stand-in
// for mmap asks here, so that no mapping makes those pointers work again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_PLACEMENT_H
#define BACKSTOP_CORE_PLACEMENT_H

#include "core/Hooks.h"

#include <errno.h>
#include <sys/mman.h>

namespace backstop {

/// Clears \p Address if it is a hint that must not be taken. Returns the error
/// with which mmap is to fail, or zero. MAP_FIXED always has its way.
inline long checkPlacement(uintptr_t &Address, size_t Size, int Flags) {
  const bool IsExact = Flags & MAP_FIXED_NOREPLACE;
  if (!Address || (Flags & MAP_FIXED && !IsExact))
    return 0;
  for (auto *IsWithheld : hook::IsWithheld)
    if (IsWithheld(Address, Size)) {
      Address = 0;
      return IsExact ? -EEXIST : 0;
    }
  return 0;
}

/// Does the same for the arguments of a call by number.
inline long checkPlacement(long &Address, long Size, long Flags) {
  uintptr_t Start = Address;
  const long Error = checkPlacement(Start, size_t(Size), int(Flags));
  Address = Start;
  return Error;
}

} // namespace backstop

#endif // BACKSTOP_CORE_PLACEMENT_H
