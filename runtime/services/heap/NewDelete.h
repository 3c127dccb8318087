//===- NewDelete.h - The C++ allocation functions ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Declares what NewDelete.cpp shares with start-up and with NewFailure.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_NEWDELETE_H
#define BACKSTOP_SERVICES_HEAP_NEWDELETE_H

#include "services/heap/Allocator.h"

namespace backstop::heap {

/// Finds out whether the program has operators of its own. Only the first call
/// does anything.
void findReplacedOperators();

/// Calls the new-handler, or else throws std::bad_alloc, after \p Caller has
/// asked for \p Size bytes in vain.
void handleNewFailure(size_t Size, uintptr_t Caller);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_NEWDELETE_H
