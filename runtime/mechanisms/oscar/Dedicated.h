//===- Dedicated.h - Objects with a view of their own -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H
#define BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// \p Memory is private, or the object's place in a pool. Gives no object on
/// failure.
Object allocateDedicated(SubheapBase &Owner, Backing Memory,
                         const Request &Wanted);

void freeDedicated(Object Freed);

/// Changes the size of a private one without copying, and perhaps its address.
/// Gives no object if it cannot.
Object resizeDedicated(Object Old, size_t Size);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_DEDICATED_H
