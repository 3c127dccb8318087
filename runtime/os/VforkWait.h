//===- VforkWait.h - Waiting for a child to exit or exec --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// CLONE_VFORK has the parent wait inside the system call. This gives the same
// wait outside it, to a caller that has to release something first. The child
// holds a robust futex in shared memory, which the kernel releases at exit or
// exec. That needs no descriptor, which the child might close or pass on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_VFORKWAIT_H
#define BACKSTOP_OS_VFORKWAIT_H

#include "base/Base.h"

namespace backstop::os {

class VforkWait {
public:
  /// Takes CLONE_VFORK out of \p Flags, unless there is no memory for the wait.
  /// If it takes nothing, it returns false, and the functions below do nothing.
  bool takeOver(uint64_t &Flags);

  /// The child must call this first, with all signals blocked.
  void startInChild() const;

  /// Waits if \p HasChild is set, and frees the memory.
  void finishInParent(bool HasChild) const;

private:
  struct SharedState;
  SharedState *Shared = nullptr;
};

} // namespace backstop::os

#endif // BACKSTOP_OS_VFORKWAIT_H
