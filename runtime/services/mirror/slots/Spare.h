//===- Spare.h - Addresses for when there are none --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program may allocate until its limit on address space is reached, and then
// go deeper in a stack that it has, or start a fibre on one. So under a limit,
// a small share of it is held back for slots. A few are held back even without
// one, as a library does not see its host set a limit.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_SPARE_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_SPARE_H

#include "base/Base.h"

namespace backstop {

/// Takes those addresses, unless they have been taken before.
void holdSpare(uintptr_t Origin);

/// Gives up what exceeds the share of a new, tighter \p Limit.
void trimSpare(uintptr_t Origin, size_t Limit);

/// Gives up \p Size bytes of it, or returns false.
bool releaseSpare(uintptr_t Origin, size_t Size);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_SPARE_H
