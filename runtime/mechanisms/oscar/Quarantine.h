//===- Quarantine.h - From free to reuse ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A freed object keeps its memory until its pages are inaccessible. In strict
// mode that is before free returns. The other modes collect pages, so that one
// system call serves several.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_QUARANTINE_H
#define BACKSTOP_MECHANISMS_OSCAR_QUARANTINE_H

#include "mechanisms/oscar/Recycler.h"
#include "mechanisms/oscar/Sharing.h"
#include "mechanisms/oscar/Views.h"

namespace backstop::oscar {

class Quarantine {
public:
  /// Frees a live object of a bulk view.
  void add(ViewList &Views, const Object &Freed);

  /// Closes the pages of \p Home other than \p StillOpen to new objects.
  /// \p Home may be gone afterwards.
  void close(ViewList &Views, Block &Home, uint64_t StillOpen);

  void flush(ViewList &Views);

  /// The back ends note their allocations here, and the quarantine the rest.
  Sharing Neighbours;
  Recycler Recycled;

private:
  void countEmptied(const SharedPage &Page);
  void revokeOrQueue(ViewList &Views, Block &Home);

  Block *Queue;
  size_t PageCount, ByteCount;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_QUARANTINE_H
