//===- Compatibility.h - Requests that cannot be met ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Refuses, before Clang writes anything, a command whose result would be
// unprotected or would not run.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_COMPATIBILITY_H
#define BACKSTOP_DRIVER_COMPATIBILITY_H

#include "Job.h"
#include "Request.h"

namespace backstop {

/// \p R must enable a mechanism. Reports every problem, not just the first.
llvm::Error checkCompatibility(const llvm::opt::InputArgList &Args,
                               const Request &R, const Job &J);

} // namespace backstop

#endif // BACKSTOP_DRIVER_COMPATIBILITY_H
