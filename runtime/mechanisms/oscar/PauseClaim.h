//===- PauseClaim.h - Who may stop the other threads ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scan or a fork holds every lock, so no two of them meet. But a signal
// handler that has interrupted the allocator forks without the locks.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_PAUSECLAIM_H
#define BACKSTOP_MECHANISMS_OSCAR_PAUSECLAIM_H

namespace backstop::oscar {

/// Waits until no other thread has a claim, and can be stopped meanwhile. Calls
/// may nest.
void claimPause();
void releasePause();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_PAUSECLAIM_H
