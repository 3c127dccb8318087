//===- NewDelete.h - The C++ allocation functions ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What NewDelete.cpp shares with start-up and with NewFailure.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HEAP_NEWDELETE_H
#define BACKSTOP_HEAP_NEWDELETE_H

#include "heap/Allocator.h"

namespace backstop::heap {

/// Finds out whether the program has operators of its own. Idempotent.
void findReplacedOperators();

/// Calls the new-handler and tries again, until there is an object or no
/// handler. Then it throws std::bad_alloc.
void *retryNew(size_t Size, size_t Alignment, Family From, uintptr_t Caller);

} // namespace backstop::heap

#endif // BACKSTOP_HEAP_NEWDELETE_H
