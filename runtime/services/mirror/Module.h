//===- Module.h - What each module has for itself ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libbackstop-module.a and the executables' objects share this.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MODULE_H
#define BACKSTOP_SERVICES_MIRROR_MODULE_H

#include "services/mirror/MirrorExports.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Obtain.h"

namespace backstop {

#pragma GCC visibility push(hidden)

/// Whether the module has a copy of the runtime, and whether it is the program.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): they are constant.
extern const bool HasOwnRuntime, IsExecutable;

/// Has the runtime set the calling thread up, also ahead of the module's
/// constructor. Returns the offset of the ThreadWords, or zero if it is too
/// early. \p IsRelocated is true if the module is known to be.
intptr_t enterMirror(bool IsRelocated);

/// Finds or makes the mirror without the runtime.
ObtainedMirror obtainEarly(bool PrefersWhole);

/// Gives the calling stack its slots without the runtime, or stops the process.
void mapEarly(uintptr_t Origin, uintptr_t Sp);

/// Moves the window in \p Words to \p Sp, if that takes no system call.
/// The thread must have been set up. \p NeedsBase says that the caller reaches
/// slots through %gs. This leaves nothing of \p Origin on the stack.
bool moveWindowQuickly(ThreadWords &Words, uintptr_t Origin, uintptr_t Sp,
                       bool NeedsBase);

/// Does so in any case. Call forgetOrigin() afterwards.
void moveWindow(ThreadWords &Words, uintptr_t Origin, uintptr_t Sp);

#pragma GCC visibility pop

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_MODULE_H
