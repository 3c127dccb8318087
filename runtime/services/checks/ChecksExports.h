//===- ChecksExports.h - The checks' types and entry ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Declares the types that the range checks of every mechanism share, and their
// one entry point in libbackstop-rt.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_CHECKS_CHECKSEXPORTS_H
#define BACKSTOP_SERVICES_CHECKS_CHECKSEXPORTS_H

#include "abi/RangeChecks.h"
#include "abi/Response.h"
#include "base/Base.h"

namespace backstop {

constexpr uintptr_t Gap = BACKSTOP_GAP, Reach = BACKSTOP_REACH;

/// Applies \p Define to the name and the value of each response.
#define BACKSTOP_FOR_EACH_RESPONSE(Define)                                     \
  Define(abort, Response::Abort) Define(recover, Response::Recover)            \
      Define(trap, Response::Trap)

/// Responds to a failed check of \p Address, made by the function that the
/// other arguments describe as a Frame does. Returns if the access may go
/// ahead, with the x87 and vector state unchanged.
using ReportFunction = void(uintptr_t Address, Response OnAccess, uintptr_t Pc,
                            uintptr_t Sp, uintptr_t Bp, uintptr_t R14);

} // namespace backstop

/// Executes the program again if that puts libraries above \p Code. In the
/// second run it returns the default stack size that threads should have, and
/// otherwise zero. Only the first call does anything.
BACKSTOP_EXPORT size_t __backstop_checks_restore_order_v1(uintptr_t Code,
                                                          char **Argv,
                                                          char **Envp);

#endif // BACKSTOP_SERVICES_CHECKS_CHECKSEXPORTS_H
