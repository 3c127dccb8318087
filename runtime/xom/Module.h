//===- Module.h - A module's view of its own code ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shared by libbackstop-module.a and the executables' archives. All of it is
// hidden, so each module tests addresses against its own region.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_MODULE_H
#define BACKSTOP_XOM_MODULE_H

#include "xom/Interface.h"

#define BACKSTOP_HIDDEN __attribute__((visibility("hidden")))

// NOLINTBEGIN(bugprone-dynamic-static-initializers): the linker defines them.
extern "C" BACKSTOP_HIDDEN const char __ehdr_start[], __backstop_xom_start[],
    __backstop_xom_bound[];
// NOLINTEND(bugprone-dynamic-static-initializers)

/// Applies \p Define to the name and the value of each response.
#define BACKSTOP_FOR_EACH_RESPONSE(Define)                                     \
  Define(abort, Response::Abort) Define(recover, Response::Recover)            \
      Define(trap, Response::Trap)

namespace backstop::xom {

/// Whether any of the module's objects has range checks.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constant.
extern BACKSTOP_HIDDEN const bool HasChecks;

/// Adds an object's request to those of the module.
BACKSTOP_HIDDEN void startModule(unsigned Needs, Response OnRead, char **Envp);

/// Checks addresses on behalf of an instrumented function.
struct Checker {
  Response OnRead;
  /// The frame of the entry point that the function called.
  const void *Entry;

  void check(const void *Pointer) const {
    uintptr_t Address = uintptr_t(Pointer);
    if (Address >= uintptr_t(__backstop_xom_bound) - Reach ||
        Address < uintptr_t(__backstop_xom_start) + Reach)
      return;
    if (OnRead == Response::Trap)
      __builtin_trap();
    auto *Call = static_cast<const CallFrame *>(Entry);
    __backstop_xom_report_read_v1(Address, OnRead, Call->ReturnAddress,
                                  uintptr_t(Call + 1), Call->Bp);
  }
};

} // namespace backstop::xom

#endif // BACKSTOP_XOM_MODULE_H
