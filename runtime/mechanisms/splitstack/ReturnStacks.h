//===- ReturnStacks.h - The mirror as a home for return stacks --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Return stacks ask more of the mirror than shadow slots do: every thread must
// know its origin, and core dumps need the parts that are in use.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_RETURNSTACKS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_RETURNSTACKS_H

#include "base/Range.h"

namespace backstop::splitstack {

// These two are safe in a signal handler, on any thread.

/// The mirror's origin, or zero before holdReturnStacks().
uintptr_t returnStackOrigin();

/// Whether \p Address lies in a mirror that holds return stacks.
bool isInReturnStacks(uintptr_t Address);

/// Sets returnStackOrigin(). Call once, after the mirror's start-up.
void holdReturnStacks();

/// Adds the calling thread's return stack, if it can have one, to core dumps.
void dumpThreadReturnStack();

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_RETURNSTACKS_H
