//===- Segment.h - The %gs base ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and sets a thread's %gs base, which is the mirror's origin, once the
// runtime has started.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SEGMENT_H
#define BACKSTOP_SERVICES_MIRROR_SEGMENT_H

#include "core/Shared.h"
#include "services/mirror/Layout.h"
#include "services/mirror/slots/Obtain.h"

namespace backstop {

/// Lets the functions below do without system calls, if the processor and the
/// kernel allow.
void detectSegmentInstructions();

/// The calling thread's origin, or zero if it has none
/// yet. Stops the process if the program has put %gs to its own use.
uintptr_t currentOrigin() BACKSTOP_SHARED(mirror_current_origin);

/// Like currentOrigin(), but also works for a thread that is older than the
/// mirror and has no base yet.
uintptr_t processOrigin() BACKSTOP_SHARED(mirror_process_origin);

enum class BaseState { Mirror, Unset, Foreign };

/// What the calling thread's base is.
BaseState classifyBase() BACKSTOP_SHARED(mirror_classify_base);

/// Stops the process if it has a mirror and the calling thread's base does not
/// lead there.
void requireBase() BACKSTOP_SHARED(mirror_require_base);

/// Gives the calling thread the base, if it has none and a base can be set.
void provideBase() BACKSTOP_SHARED(mirror_provide_base);

/// How deep the calls that handle the origin go, if they map nothing.
constexpr size_t ThreadDepth = 512;

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SEGMENT_H
