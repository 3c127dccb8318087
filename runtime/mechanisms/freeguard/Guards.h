//===- Guards.h - Guard pages -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A guard is a marker in the page table where the kernel has those. Elsewhere
// it costs two mappings, or one if it is a hole. Together they may take half of
// vm.max_map_count.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_GUARDS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_GUARDS_H

#include "base/Base.h"

namespace backstop::freeguard {

/// A pair is the two guards of a large object. They cost three mappings, the
/// object's own included.
enum class Guard : uint8_t { None, Marker, Mapping, Hole, Pair };

/// Installs one of the guards among a bag's slots. These thin out, with a
/// warning, before the mappings run short.
Guard installRandomGuard(uintptr_t Page);

/// Takes the mappings of a pair from the budget, if it has them.
bool affordPair();

/// Installs markers on the pages \p Before and \p After a large object, for
/// which no pair could be had. Warns if that fails too.
Guard installMarkerPair(uintptr_t Before, uintptr_t After);

/// Whether one more large object can have guards, with \p Count alive, and
/// still leave the program its mappings. If not, this warns.
bool canGuardLargeObject(size_t Count);

/// Takes the mapping that a hole costs from the budget. This fails before holes
/// would make the other guards thin out.
bool affordHole();

/// Returns guards to the budget when their pages are unmapped or replaced.
void forgetGuard(Guard Kind, size_t Count = 1);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_GUARDS_H
