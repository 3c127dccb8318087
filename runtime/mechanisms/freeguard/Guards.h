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

enum class Guard : uint8_t { None, Marker, Mapping, Hole };

/// Installs one of the guards among a bag's slots. These thin out, with a
/// warning, before the mappings run short.
Guard installRandomGuard(uintptr_t Page);

/// Installs a guard beside a large object.
Guard installGuard(uintptr_t Page);

/// Makes \p Page accessible again, and sets \p Kind to None if that worked.
bool removeGuard(uintptr_t Page, Guard &Kind);

/// Takes the mapping that a hole costs from the budget. This fails before holes
/// would make the other guards thin out.
bool affordHole();

/// Returns guards to the budget when their pages are unmapped or replaced.
void forgetGuard(Guard Kind, size_t Count = 1);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_GUARDS_H
