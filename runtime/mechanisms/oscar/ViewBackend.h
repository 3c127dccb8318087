//===- ViewBackend.h - Handing out the pages of views -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sweep goes through a view page by page, and puts each object where the
// memory behind that page has room. Then it maps another view, mostly of the
// same memory. So one mapping serves hundreds of objects, and an allocation
// needs no system call of its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H
#define BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// The tier of a sweep over private memory.
constexpr unsigned PrivateTier = ~0U;

class ViewBackend {
public:
  /// \p Tier is the same each time. Gives no object on failure.
  Object take(SubheapBase &Owner, unsigned Tier, const Request &Wanted);

private:
  bool openBlock(SubheapBase &Owner, unsigned Tier);
  void closeBlock(SubheapBase &Owner);
  size_t findRoom(const Request &Wanted) const;
  void turnTo(SubheapBase &Owner, unsigned NewPage);

  View *Current;
  Block *Home;
  Backing Memory;
  /// The first open page, its objects so far, and where in the block to look
  /// for the next.
  unsigned Page, OnPage;
  size_t Hint;
  unsigned PagesUsed;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_VIEWBACKEND_H
