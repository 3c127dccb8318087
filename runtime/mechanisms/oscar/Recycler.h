//===- Recycler.h - Reusing private pages at new addresses ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fresh private page costs a fault, and the kernel must clear it. So where
// frees are batched, a block whose objects have all died within one batch is
// moved instead of unmapped. That one call makes its old addresses fault, and
// leaves its memory ready at new ones.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_RECYCLER_H
#define BACKSTOP_MECHANISMS_OSCAR_RECYCLER_H

#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Views.h"

namespace backstop::oscar {

/// Whether a private object may give and get recycled memory. Large objects and
/// those that ask for whole pages may not. A program may leave their pages
/// protected, as the guard of a stack.
inline bool isRecyclable(const Request &Wanted) {
  return Parameters->Batch > 1 && Wanted.Size < 4 * PageSize &&
         Wanted.Alignment < PageSize;
}

class Recycler {
public:
  /// Takes the memory of \p Home, if it is suitable. All of its pages are then
  /// unmapped, even those that are still open.
  void offer(ViewList &Views, Block &Home);

  /// Returns a view of one block of recycled memory, or null. The caller
  /// becomes the view's first user.
  View *take() { return Count ? Spares[--Count] : nullptr; }

  /// Unmaps the views that nobody has taken.
  void clear(ViewList &Views);

private:
  static constexpr unsigned MaxSpares = 8;

  View *Spares[MaxSpares];
  unsigned Count;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_RECYCLER_H
