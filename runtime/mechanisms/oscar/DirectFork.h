//===- DirectFork.h - A fork without fork handlers --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// _Fork, clone and a call by number make a child without fork handlers, so
// their stand-ins run the allocator's. Some flags of clone are taken out of the
// call, and are given their effect once those handlers are done.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_DIRECTFORK_H
#define BACKSTOP_MECHANISMS_OSCAR_DIRECTFORK_H

#include "os/Signals.h"
#include "os/VforkWait.h"

namespace backstop::oscar {

class DirectFork {
public:
  /// \p Flags and \p ThreadPointer are clone's. Returns false if there is no
  /// heap to pass on, or if the call comes from a static libc's fork, which has
  /// run the handlers.
  bool prepare(uint64_t &Flags, uintptr_t ThreadPointer);

  void finishInChild() const;
  void finishInParent(bool HasChild) const;

private:
  os::VforkWait Wait;
  /// These signals are blocked for the wait, and for the system call.
  SignalSet BlockedForWait = 0, BlockedForCall = 0;
  uintptr_t ChildsPointer = 0;
  bool SetsPointer = false;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_DIRECTFORK_H
