//===- Environment.h - The environment in the request ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The environment is recorded once for all mechanisms. LTO can merge modules
// from different environments, so functions have their own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_ENVIRONMENT_H
#define BACKSTOP_SUPPORT_ENVIRONMENT_H

#include "abi/Environment.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace backstop {

/// Records -backstop-environment= in \p M, unless an earlier compile has.
void recordEnvironment(llvm::Module &M);

/// Whether some part of \p M was compiled for \p Where.
bool hasCodeFor(const llvm::Module &M, Environment Where);

/// Returns the environment that offers most among those of \p M's parts. The
/// program as a whole must run in that one.
Environment environmentOf(const llvm::Module &M);

/// Returns the environment that \p F was compiled for. A function that the
/// optimiser has made counts as hosted.
Environment environmentOf(const llvm::Function &F);

/// Whether all of \p F's module is kernel code.
bool isInKernel(const llvm::Function &F);

/// Whether \p F is in a section of a kernel that allows no instrumentation.
bool isNoInstr(const llvm::Function &F);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_ENVIRONMENT_H
