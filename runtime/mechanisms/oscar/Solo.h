//===- Solo.h - Objects that are a view by themselves -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SOLO_H
#define BACKSTOP_MECHANISMS_OSCAR_SOLO_H

#include "mechanisms/oscar/Sweep.h"

namespace backstop::oscar {

/// \p Memory is private, or the object's place in a pool. Gives no object on
/// failure.
Object allocateSolo(Heap &Owner, Backing Memory, const Request &Wanted);

void freeSolo(Object Freed);

/// Changes the size of a private one without copying, and perhaps its address.
/// Gives no object if it cannot.
Object resizeSolo(Object Old, size_t Size);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SOLO_H
