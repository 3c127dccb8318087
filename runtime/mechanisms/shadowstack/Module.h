//===- Module.h - The parallel layout's start-up in a module ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H

#include "services/mirror/Module.h"

#pragma GCC visibility push(hidden)
namespace backstop::shadowstack {

/// Starts the parallel layout. \p Envp is as for initCommon().
void startModule(char **Envp);

/// Sets the calling thread up, and lets the module test windows. Returns false
/// if it is too early.
bool startWindows();

/// Whether the module is known to have been relocated.
bool isRelocated();

/// Gives the calling thread the base, and its stack slots, before start-up.
void requireEarlySlots() asm("__backstop_shadowstack_require_early_slots");

/// Makes a whole mirror, if it can, before any of the module's code runs. A
/// failure is left to start-up, which can say more about it.
void prepareForUncheckedCode();

} // namespace backstop::shadowstack
#pragma GCC visibility pop

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H
