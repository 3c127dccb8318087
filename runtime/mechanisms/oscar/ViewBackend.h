//===- ViewBackend.h - Handing out the pages of views -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is oscar_backend=views. It goes through a view page by page, and puts
// each object where the memory behind that page has room. Then it maps another
// view, mostly of the same memory. So one mapping serves hundreds of objects,
// and an allocation needs no system call of its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H
#define BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Passing this as the tier allocates private memory, which is in no slab.
constexpr unsigned PrivateTier = ~0U;
/// This does the same, but prefers memory that has held objects before.
constexpr unsigned RecycledTier = PrivateTier - 1;

class ViewBackend {
public:
  /// Allocates an object, or returns none. \p Tier must be the same in each
  /// call.
  Object take(SubheapBase &Owner, unsigned Tier, const Request &Wanted);

private:
  bool openBlock(SubheapBase &Owner, unsigned Tier);
  void closeBlock(SubheapBase &Owner);
  size_t findRoom(const Request &Wanted) const;
  void turnTo(SubheapBase &Owner, unsigned NewPage);
  Object place(SubheapBase &Owner, size_t At, size_t Length,
               const Request &Wanted);
  Object takeAnywhere(SubheapBase &Owner, unsigned Tier, const Request &Wanted);

  View *Current;
  Block *Home;
  Backing Memory;
  /// Page is the block's first open page, and OnPage counts its objects so far.
  /// The search for the next object starts at the offset Hint.
  unsigned Page, OnPage;
  size_t Hint;
  /// These count the pages and the bytes that the block's objects have taken.
  unsigned PagesUsed;
  size_t BytesUsed;
  /// Counts the blocks that have been opened.
  size_t Blocks;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H
