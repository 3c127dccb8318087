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

#ifndef BACKSTOP_MECHANISMS_XOM_MODULE_H
#define BACKSTOP_MECHANISMS_XOM_MODULE_H

#include "mechanisms/xom/Interface.h"
#include "services/checks/Arguments.h"

#define BACKSTOP_HIDDEN __attribute__((visibility("hidden")))

// NOLINTBEGIN(bugprone-dynamic-static-initializers): the linker defines them.
extern "C" BACKSTOP_HIDDEN const char __ehdr_start[], __backstop_xom_start[],
    __backstop_xom_bound[];
// NOLINTEND(bugprone-dynamic-static-initializers)

namespace backstop::xom {

/// Whether any of the module's objects has range checks.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constant.
extern BACKSTOP_HIDDEN const bool HasChecks;

/// Adds an object's request to those of the module.
BACKSTOP_HIDDEN void startModule(unsigned Needs, Response OnRead, char **Envp);

/// Starts an executable's range checks, if it has any.
BACKSTOP_HIDDEN void fillHoles(char **Envp);

/// Tells the runtime what an executable's MaskInterposers.cpp hides.
BACKSTOP_HIDDEN void findMaskSuccessors();

/// A Checker::Test for the module's code.
inline void checkCode(const Checker &Guard, uintptr_t Address, bool IsRead) {
  if (Address < uintptr_t(__backstop_xom_bound) - Reach &&
      Address >= uintptr_t(__backstop_xom_start) + Reach && IsRead)
    Guard.fail(__backstop_xom_report_read_v1, Address, Guard.OnAccess);
}

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_MODULE_H
