//===- ForkPause.h - Stopping the other threads for a fork ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child must see the slabs as they were when the kernel copied the rest of
// the memory. So the other threads are stopped from before the slabs are copied
// until after the system call.
//
// In between, fork takes locks of libc's, which a stopped thread may hold. A
// timer notices that, and has the fork yield (services/heap/Fork.h) and try
// again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORKPAUSE_H
#define BACKSTOP_MECHANISMS_OSCAR_FORKPAUSE_H

#include "base/Base.h"

namespace backstop::oscar {

/// Comes before the first pause of each fork.
void resetStalls();

/// Stops the other threads, or warns once that it cannot. All signals must be
/// blocked. Returns whether no other thread runs.
bool pauseOtherThreads();

/// Ends the pause for up to \p Nanoseconds, and begins another.
using YieldFunction = void(uint64_t Nanoseconds);

/// Starts the timer, once only libc's part of the fork is left to do. If that
/// fails, it warns once, and the pause must not go on.
bool watchForStall(YieldFunction *Yield);

/// These end the pause, if there is one, and leave all signals blocked.
void resumeOtherThreads();
void forgetOtherThreads();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORKPAUSE_H
