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

/// All other threads are stopped while one of these exists, unless failure()
/// says otherwise. Only one may exist at a time.
class StoppedWorld {
public:
  /// Each stopped thread has one of these on its stack.
  struct Thread {
    const ucontext_t *Context;
    const Thread *Next;
  };

  StoppedWorld();
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld &) = delete;
  StoppedWorld &operator=(const StoppedWorld &) = delete;

  /// Returns null, or the reason why some thread may still run.
  const char *failure() const { return Failure; }
  const Thread *threads() const;

  /// A child of fork must call this before the destructor, because the stopped
  /// threads do not exist there.
  void forgetThreads();

private:
  SignalSet Mask;
  const char *Failure;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_STOPPEDWORLD_H
