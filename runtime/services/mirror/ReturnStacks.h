//===- ReturnStacks.h - The mirror as a home for return stacks --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Return stacks ask more of the mirror than shadow slots do: every thread must
// know its extent, and core dumps need the parts that are in use.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_RETURNSTACKS_H
#define BACKSTOP_SERVICES_MIRROR_RETURNSTACKS_H

#include "core/ReturnStacks.h"
#include "services/mirror/RangeSet.h"

namespace backstop {

/// The stretch of the mirror that holds \p Address, if the mirror holds return
/// stacks. Otherwise it is empty.
Range mirrorPieceAround(uintptr_t Address);

/// Sets returnStackOrigin(). Call once, after the mirror's start-up.
void holdReturnStacks();

/// Adds the calling thread's return stack, if it can have one, to core dumps.
void dumpThreadReturnStack();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_RETURNSTACKS_H
