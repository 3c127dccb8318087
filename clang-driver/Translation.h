//===- Translation.h - From Backstop's flags to Clang's -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds the command line that makes a stock Clang load the plugin and link
// the runtime. docs/internals/abi.md lists the options and libraries.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_TRANSLATION_H
#define BACKSTOP_DRIVER_TRANSLATION_H

#include "Job.h"
#include "Request.h"

namespace backstop {

/// Returns Clang's arguments, without a program name. \p Prefix is the root of
/// Backstop's tree.
std::vector<std::string> translate(const llvm::opt::InputArgList &Args,
                                   const Request &R, const Job &J,
                                   llvm::StringRef Prefix);

/// The plugin's options that follow from \p R, without their common prefix.
/// Ignore lists, and numbers that each command draws for itself, are left out.
std::vector<std::string> pluginOptions(const Request &R);

/// Whether the driver will have the linker place the code for \p Id.
bool arrangesLayout(const llvm::opt::InputArgList &Args, const Request &R,
                    const Job &J, Mechanism Id);

} // namespace backstop

#endif // BACKSTOP_DRIVER_TRANSLATION_H
