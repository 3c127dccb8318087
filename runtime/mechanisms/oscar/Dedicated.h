//===- Dedicated.h - Objects with a view of their own -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H
#define BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Allocates an object in a view of its own, or returns none. \p Memory is
/// empty for private memory, or else the object's place in a pool.
Object allocateDedicated(SubheapBase &Owner, Backing Memory,
                         const Request &Wanted);

void freeDedicated(Object Freed);

/// Tries again to unmap up to \p Tries freed views that had to stay mapped.
void unmapLingering(SubheapBase &Owner, size_t Tries);

/// Resizes a private object without copying, which may move it. Returns no
/// object if it cannot.
Object resizeDedicated(Object Old, size_t Size);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H
