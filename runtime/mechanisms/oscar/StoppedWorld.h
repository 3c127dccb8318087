//===- StoppedWorld.h - Stopping the other threads --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_STOPPEDWORLD_H
#define BACKSTOP_MECHANISMS_OSCAR_STOPPEDWORLD_H

#include "os/Signals.h"

#include <ucontext.h>

namespace backstop::oscar {

/// Only one may exist at a time.
class StoppedWorld {
public:
  /// On the stack of a stopped thread.
  struct Thread {
    const ucontext_t *Context;
    const Thread *Next;
  };

  StoppedWorld();
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld &) = delete;
  StoppedWorld &operator=(const StoppedWorld &) = delete;

  /// Null, or why some thread may still run.
  const char *failure() const { return Failure; }
  const Thread *threads() const;

private:
  SignalSet Mask;
  const char *Failure;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_STOPPEDWORLD_H
