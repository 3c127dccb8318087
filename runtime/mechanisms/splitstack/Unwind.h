//===- Unwind.h - Walking through the boundary ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_UNWIND_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_UNWIND_H

#include "core/Hooks.h"

namespace backstop::splitstack {

/// In a boundary routine the stack pointer tells what the other registers of
/// the rule are, even if their saved copies are lost.
void recoverRegisters(const FrameRule &Rule, Frame &Boundary);

/// Protected code makes all its calls to libc through one routine. The address
/// that tells them apart is on top of the return stack, which that routine has
/// parked.
uintptr_t identifyCallSite(uintptr_t Slot);

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_UNWIND_H
