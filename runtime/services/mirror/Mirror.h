//===- Mirror.h - The process's mirror --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells the mechanisms about the one mirror that all threads and all copies of
// the runtime share.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MIRROR_H
#define BACKSTOP_SERVICES_MIRROR_MIRROR_H

#include "base/Range.h"
#include "core/Shared.h"

#include <sys/auxv.h>

namespace backstop {

/// Whether the mirror has started.
bool hasMirror() BACKSTOP_SHARED(mirror_has_started);

/// Starts the process for a mechanism that needs releaseAtThreadExit() and the
/// saved copies of backstop.h, but no mirror. An executable then makes none by
/// default. Call it after initCommon().
void startWithoutMirror() BACKSTOP_SHARED(mirror_start_without);

/// Whether the process has started that way and still has no mirror, which
/// leaves %gs and the address space to the program.
bool runsWithoutMirror() BACKSTOP_SHARED(mirror_is_omitted);

/// Returns the calling thread's origin, and keeps it in read-only memory for
/// processOrigin(). Call it after the mirror has started.
uintptr_t recordOrigin() BACKSTOP_SHARED(mirror_record_origin);

/// Arranges that the thread hooks run, and that the thread's shadow is given
/// back, when the calling thread ends. This calls libc, which may call a
/// protected malloc. Returns false if it cannot be arranged, or not safely.
bool releaseAtThreadExit() BACKSTOP_SHARED(mirror_release_at_thread_exit);

/// Gives slots to \p Addresses, or stops the process. Safe in a signal handler.
void requireSlots(Range Addresses) BACKSTOP_SHARED(mirror_require_slots);

/// Has faults give slots from now on, to the calling thread among others.
void catchFaults() BACKSTOP_SHARED(mirror_catch_faults);

/// Does that if mapStack() has left any slots to grow.
void catchFaultsIfSlotsGrow() BACKSTOP_SHARED(mirror_catch_faults_of_growth);

/// The end of the page above the main stack's frames. The kernel puts
/// AT_RANDOM's bytes there.
inline uintptr_t stackTop() { return alignUp(getauxval(AT_RANDOM), PageSize); }

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_MIRROR_H
