//===- Revoke.h - Making pages inaccessible ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A guard marker costs no mapping, but keeps its page table. Unmapping may
// split a mapping, but can free the page table. So single pages get markers
// where the kernel allows, and dead blocks are unmapped if that adds no mapping
// or gives back a page table.
//
// Without markers, pages are unmapped while mappings are plentiful, and then
// poisoned. If that fails too and mappings are short, a page is deferred: it
// stays accessible, and keeps its memory, until a neighbour's death lets it go.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REVOKE_H
#define BACKSTOP_MECHANISMS_OSCAR_REVOKE_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Makes the pending pages of \p Home inaccessible, and returns a mask of those
/// for which it has done so. That is all of them, unless some are deferred.
uint64_t revokePending(Block &Home);

/// Makes a dead block inaccessible, and takes it out of the block map. Returns
/// false if the block is deferred.
bool revokeBlock(Block &Dead);

/// Moves the private memory of a block with no live object to the reserved
/// addresses at \p To, as a mapping of its own. Returns false on failure.
bool moveBlock(Block &Empty, uintptr_t To);

/// Unmaps what is still mapped of a view that has no blocks left.
void unmapTombstones(View &Dead);

/// Ends a view at \p From. No object may lie beyond that. Returns false if
/// no mapping is left for that.
bool unmapTail(View &Parent, uintptr_t From);

/// Unmaps the pages of a bulk view that only markers make inaccessible, while
/// mappings are plentiful. Returns whether there were any.
bool unmapDeadPages(View &Parent);

/// Unmaps pages that are a mapping by themselves.
void unmapWhole(uintptr_t Start, size_t Size);

/// Makes a dedicated view inaccessible, or defers it. Returns false if it is
/// still mapped, because mappings are scarce.
bool revokeDedicated(View &Own);

/// Unmaps a dedicated view, unless that could cost a mapping that it may not.
bool unmapDedicated(const View &Own, bool MaySplit);

/// In the child of a fork, maps an aliasing view as it was in the parent. If a
/// signal handler has interrupted the allocator, the parent may have revoked
/// pages and not yet recorded that.
void restoreView(View &Parent, bool WasInterrupted);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REVOKE_H
