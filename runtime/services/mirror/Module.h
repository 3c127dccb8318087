//===- Module.h - What each module has for itself ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shared by libbackstop-module.a and the executables' archives.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MODULE_H
#define BACKSTOP_SERVICES_MIRROR_MODULE_H

#include "services/mirror/Interface.h"

namespace backstop {

#pragma GCC visibility push(hidden)

/// Whether the module has functions of each layout.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): they are constant.
extern const bool HasParallelCode, HasTraditionalCode;

/// Whether the module has a copy of the runtime, and whether it is the program.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): they are constant.
extern const bool HasOwnRuntime, IsExecutable;

/// Returns \p Imported, which is null while the loader has yet to bind it.
template <typename T> T *ifRelocated(T *Imported) {
  asm("" : "+r"(Imported));
  return Imported;
}

/// Gives the calling thread the mirror, also ahead of the module's constructor.
/// Returns false if it is too early. \p IsRelocated is true if the module is
/// known to be.
bool enterMirror(bool IsRelocated);

/// Starts the parallel layout. \p Envp is as for initCommon().
void startModule(char **Envp);

/// Starts the layout that the executable needs before any constructor.
void startExecutable(char **Envp);

/// Starts the executable's split-stack code, if it has any. That may start the
/// program again, so it comes first.
void startSplitStackExecutable(char **Argv, char **Envp);

/// Sees to it that the parallel layout can run before start-up.
extern "C" void __backstop_shadowstack_require_provisional();

/// The same, for every stack, and before any of the executable's code has run.
extern "C" void __backstop_shadowstack_prepare_executable();

#pragma GCC visibility pop

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_MODULE_H
