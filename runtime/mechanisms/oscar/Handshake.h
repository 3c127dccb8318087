//===- Handshake.h - Making a parent wait for its child ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parent waits on a robust futex in a shared page. That needs neither a
// descriptor nor the child's ID, and the kernel wakes the parent if the child
// dies half way.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_HANDSHAKE_H
#define BACKSTOP_MECHANISMS_OSCAR_HANDSHAKE_H

#include "base/Base.h"

namespace backstop::oscar {

class Handshake {
public:
  /// Maps the shared page, before the fork. Unless this is called, the other
  /// functions do nothing.
  void prepare();

  /// Stops the child if its parent has given up on it.
  void beginInChild();
  void finishInChild();

  /// Waits for finishInChild(), or the child's death.
  void finishInParent(bool HasChild);

private:
  struct Page;
  Page *Shared;
  /// Saves the child's own list of robust futexes while ours replaces it.
  void *OldList;
  size_t OldListSize;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_HANDSHAKE_H
