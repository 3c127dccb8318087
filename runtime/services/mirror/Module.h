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

namespace backstop {

#pragma GCC visibility push(hidden)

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

#pragma GCC visibility pop

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_MODULE_H
