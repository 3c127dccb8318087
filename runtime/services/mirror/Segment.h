//===- Segment.h - The %gs base ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread's %gs base is the mirror's origin, and normally the only place that
// holds it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SEGMENT_H
#define BACKSTOP_SERVICES_MIRROR_SEGMENT_H

#include "core/Shared.h"
#include "services/mirror/Layout.h"

namespace backstop {

/// Lets the functions below do without system calls, if the processor and the
/// kernel allow.
void detectSegmentInstructions();

/// The calling thread's origin, with its OriginFlags, or zero if it has none
/// yet. Stops the process if the program has put %gs to its own use.
uintptr_t currentOrigin() BACKSTOP_SHARED(mirror_current_origin);

/// Like currentOrigin(), but also works for a thread that is older than the
/// mirror and has no base yet.
uintptr_t processOrigin() BACKSTOP_SHARED(mirror_process_origin);

enum class BaseState { Mirror, Unset, Foreign };

/// What the calling thread's base is. A provisional one counts as unset.
BaseState classifyBase() BACKSTOP_SHARED(mirror_classify_base);

/// Stops the process if it has a mirror and the calling thread's base does not
/// lead there.
void requireBase() BACKSTOP_SHARED(mirror_require_base);

/// Gives up the wide provisional shadow, if the calling thread has that.
void makeRoomForMirror();

/// Moves the calling thread, and its live frames if it has a provisional
/// shadow, to the mirror. Stops the process if the base does not stick.
/// \p ByKernel asks for a system call, which finds out a sandbox that keeps its
/// own idea of the base.
void setCurrentOrigin(uintptr_t Origin, bool ByKernel);

/// How deep the calls that handle the origin go, once start-up is over.
constexpr size_t ThreadDepth = 512;

/// Wipes what finished calls left of the origin in the registers and in \p Size
/// bytes of stack.
void forgetOrigin(size_t Size);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SEGMENT_H
