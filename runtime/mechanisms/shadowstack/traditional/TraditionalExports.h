//===- TraditionalExports.h - The layout's entry points ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code in libbackstop-module.a may be linked against the shared runtime, so
// it can use nothing of this layout but the data below.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_TRADITIONALEXPORTS_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_TRADITIONALEXPORTS_H

#include "arch/x86_64/Registers.h"

namespace backstop {

/// The values that a module's stubs need.
struct TraditionalSecrets {
  /// Thread-local pointers are stored less this number.
  uintptr_t PointerGuard;
  uintptr_t LooseRoot;
};

struct TraditionalRuntime {
  /// Sets the process up, and counts the caller as a user of the layout.
  const TraditionalSecrets *(*Start)(char **Envp);
  /// Runs the slow path of a stub.
  void (*Serve)(SavedRegisters &Registers);
};

} // namespace backstop

/// This is data, so that a module is bound to the copy of the runtime whose
/// thread-local state it uses, even under -Bsymbolic-functions.
BACKSTOP_EXPORT backstop::TraditionalRuntime const
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constant.
    __backstop_shadowstack_traditional_v1;

/// Undoes one call of Start, so that a runtime that is unloaded can free its
/// memory.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constant.
BACKSTOP_EXPORT void (*const __backstop_shadowstack_traditional_stop_v1)();

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_TRADITIONALEXPORTS_H
