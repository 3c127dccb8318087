//===- Rebind.h - Stand in for libc's signal functions ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library comes too late in the search order to interpose anything, and an
// executable may hide its interposers. But a handler that the kernel enters
// directly runs on the return stack, where a garbage collector does not expect
// to be and the kernel cannot tell that an alternate stack is in use.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_REBIND_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_REBIND_H

#include "core/Exports.h"

namespace backstop::splitstack {

/// Leads every module's references to those functions, present and future, to
/// the runtime's. Call it when all modules are relocated. Returns whether that
/// was possible.
bool rebindSignalFunctions(const Exports &Libc);

/// Gives the program's own libc if dlmopen has loaded this copy of the runtime
/// with another. Call it from a constructor.
Exports findHostLibc();

/// Is rebindSignalFunctions() for that \p Libc and its namespace.
void rebindHostFunctions(const Exports &Libc);

/// Whether some copy of the runtime has rebound the functions of \p Libc.
bool isRebound(const Exports &Libc);

} // namespace backstop::splitstack

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_REBIND_H
