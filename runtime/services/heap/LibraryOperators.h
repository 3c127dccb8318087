//===- LibraryOperators.h - Replacements in libraries -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program may replace operators in one of its shared libraries. The loader
// finds ours first, so ours must pass the calls on.
//
// The C++ library's own operators are no replacements. Nor are those of a
// library that defines malloc too: that is an allocator, which ours is meant to
// displace.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_LIBRARYOPERATORS_H
#define BACKSTOP_SERVICES_HEAP_LIBRARYOPERATORS_H

#include "base/Base.h"

namespace backstop::heap {

enum class Operator : uint8_t {
  NewObject,
  NewArray,
  NewAligned,
  NewAlignedArray,
  DeleteObject,
  DeleteArray,
  DeleteSized,
  DeleteSizedArray,
  DeleteAligned,
  DeleteAlignedArray,
  DeleteSizedAligned,
  DeleteSizedAlignedArray,
  Count
};

/// Whether a library that comes after the allocator replaces any operator.
bool hasLibraryOperators();

/// Returns the address of a library's replacement for \p Which, or zero.
/// preserve_most spares the caller from saving its arguments.
__attribute__((cold, preserve_most)) uintptr_t libraryOperator(Operator Which);

/// Fixes the answers, so that libraries that are loaded later do not count.
/// Call it once.
void sealLibraryOperators();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_LIBRARYOPERATORS_H
