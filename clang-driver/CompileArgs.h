//===- CompileArgs.h - Clang's arguments for compiling --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These define the mechanisms' macros, and load and configure the plugin.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_COMPILEARGS_H
#define BACKSTOP_DRIVER_COMPILEARGS_H

#include "Translation.h"

namespace backstop {

/// The arguments that tell a compiler cache what else the output depends on.
std::vector<std::string> cacheArgs(const Invocation &Call);

/// The arguments for the preprocessor, which include those of cacheArgs().
std::vector<std::string> preprocessorArgs(const Invocation &Call);

/// The arguments that load the plugin and give it its options.
std::vector<std::string> pluginArgs(const Invocation &Call);

/// The plugin's options that follow from \p R, without their common prefix.
/// Ignore lists, and numbers that each command draws for itself, are left out.
std::vector<std::string> pluginOptions(const Request &R);

} // namespace backstop

#endif // BACKSTOP_DRIVER_COMPILEARGS_H
