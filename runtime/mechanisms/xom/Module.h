//===- Module.h - A module's view of its own code ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libbackstop-module.a and the executables' objects share this. All of it is
// hidden, so each module tests addresses against its own region.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_MODULE_H
#define BACKSTOP_MECHANISMS_XOM_MODULE_H

#include "mechanisms/xom/XOMExports.h"
#include "services/checks/Arguments.h"

#define BACKSTOP_HIDDEN __attribute__((visibility("hidden")))

// NOLINTBEGIN(bugprone-dynamic-static-initializers): the linker defines them.
extern "C" BACKSTOP_HIDDEN const char __ehdr_start[], __backstop_xom_start[],
    __backstop_xom_bound[];
// NOLINTEND(bugprone-dynamic-static-initializers)

namespace backstop::xom {

/// Adds an object's request to those of the module.
BACKSTOP_HIDDEN void startModule(unsigned Needs, Response OnRead, char **Envp);

/// A Checker::Test for the module's code.
inline void checkCode(const Checker &Guard, uintptr_t Address, PointerUse Use) {
  if (Address < uintptr_t(__backstop_xom_bound) - Reach &&
      Address >= uintptr_t(__backstop_xom_start) + Reach && Use.Reads)
    Guard.fail(__backstop_xom_report_read_v1, Address, Guard.OnAccess);
}

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_MODULE_H
