//===- Stacks.h - Give stacks their slots -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Slots that a sparse mirror has gained stay mapped, because some thread's
// window may rely on them. These functions are safe in a signal handler. Those
// that return a number return zero, or fail as os/Error.h says.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_STACKS_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_STACKS_H

#include "services/mirror/slots/Header.h"

namespace backstop {

/// Whether the slots of \p Addresses are known to be mapped. This makes no
/// system call and leaves nothing on the stack.
bool hasSlots(uintptr_t Origin, Range Addresses);

/// Maps the slots of \p Addresses, all at once.
long mapSlots(uintptr_t Origin, Range Addresses);

/// Gives slots to a stack whose bounds are known. Under a limit on address
/// space, only the first few stacks get all of theirs at once. The slots of the
/// others are left to grow, which the header then says.
long mapStack(uintptr_t Origin, Range Stack);

/// Has mapStack() leave the slots of even those first stacks to grow.
void stopMappingAhead(uintptr_t Origin);

/// Gives slots to the main stack, whose frames lie below \p Top.
long mapMainStack(uintptr_t Origin, uintptr_t Top);

/// The addresses that mapMainStack() is sure to serve.
Range mainStackBelow(uintptr_t Origin, uintptr_t Top);

/// What must have slots before \p Window can serve stacks of unknown bounds.
constexpr Range withMargin(Range Window) {
  return {Window.Start - min(Window.Start, Margin), Window.End};
}

/// Gives slots to whichever stacks have their pointers in \p Window.
long mapWindow(uintptr_t Origin, Range Window);

/// How much of a stack gets its slots at once, if the rest are left to grow.
constexpr uintptr_t InitialDepth = 192 << 10;

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_STACKS_H
