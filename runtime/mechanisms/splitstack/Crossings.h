//===- Crossings.h - Notice a replaced return stack -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_CROSSINGS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_CROSSINGS_H

#include "base/Base.h"

namespace backstop::splitstack {

/// Whether \p Address could be a return stack's pointer.
bool isReturnStack(uintptr_t Address);

/// A hash of the return stack from \p Top on, in the bits of a tag. Suspending
/// adds it to a parked pointer, which makes the tag odd.
uintptr_t sealOf(uintptr_t Top);

[[noreturn]] void reportReplaced();

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_CROSSINGS_H
