//===- ThreadExit.h - Notice of the end of a thread -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_THREADEXIT_H
#define BACKSTOP_MECHANISMS_FREEGUARD_THREADEXIT_H

namespace backstop::freeguard {

/// Has onThreadExit() run among this thread's destructors. This may allocate,
/// so the thread's heap must be ready. The first call must be the only one at
/// the time, which holds because making a thread allocates.
void watchThreadExit();

/// Defined by the allocator. The thread may allocate and free afterwards.
void onThreadExit();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_THREADEXIT_H
