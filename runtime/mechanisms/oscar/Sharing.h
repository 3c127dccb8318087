//===- Sharing.h - Choosing how many objects share a page -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A page costs the same to map and to revoke however many objects it has had.
// But a survivor strands the freed objects on its page: they stay accessible
// and keep their memory. So a subheap puts more objects on its new pages only
// while few are stranded. Pages that it has filled already stay as they are.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SHARING_H
#define BACKSTOP_MECHANISMS_OSCAR_SHARING_H

#include "mechanisms/oscar/Block.h"
#include "mechanisms/oscar/Config.h"

namespace backstop::oscar {

/// Where the width adapts, it is either this or MaxWidth. Dang found this to be
/// the best fixed number.
constexpr unsigned NarrowWidth = 6;

/// Counts a subheap's objects on pages that take several.
class Sharing {
public:
  void noteAllocation() { ++Allocated; }
  void noteFree() { ++Freed; }
  /// Notes that a page with \p Count freed objects is ready to be revoked.
  void noteEmptied(unsigned Count) { Emptied += Count; }

  /// Returns the number of objects for each page of the next block.
  unsigned chooseWidth() const {
    const size_t Live = Allocated - Freed, Stranded = Freed - Emptied;
    return Parameters->AdaptsWidth && Allocated >= WarmUp &&
                   Stranded <= Live + Slack
               ? MaxWidth
               : Parameters->Width;
  }

private:
  /// Speed does not matter to a subheap that has allocated fewer objects.
  static constexpr size_t WarmUp = 4096;
  /// This many objects may be stranded even if hardly any are live.
  static constexpr size_t Slack = 4096;

  size_t Allocated, Freed, Emptied;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SHARING_H
