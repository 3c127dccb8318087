//===- Revoke.h - Making pages inaccessible ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A guard marker costs no mapping, but keeps its page table. Unmapping is the
// other way round. So single pages get markers where the kernel allows, and
// dead blocks are unmapped if that is free or gives back a page table.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REVOKE_H
#define BACKSTOP_MECHANISMS_OSCAR_REVOKE_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Makes the pending pages of \p Home inaccessible, and returns those that it
/// has. That is all of them, unless \p MayDefer and mappings are short.
uint64_t revokePending(Block &Home, bool MayDefer);

/// The same for a dead block, which this takes out of the map.
void revokeBlock(Block &Dead);

/// For a view that has no blocks left.
void unmapTombstones(View &Dead);

/// Unmaps pages that are a mapping by themselves.
void unmapWhole(uintptr_t Start, size_t Size);

/// In the child of a fork, maps an aliasing view as it was in the parent.
void restoreView(View &Parent);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REVOKE_H
