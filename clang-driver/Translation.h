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

/// What a command line is built from.
struct Invocation {
  const llvm::opt::InputArgList &Args;
  const Request &R;
  const Job &J;
  /// The root of Backstop's tree.
  llvm::StringRef Prefix;

  std::string libraryDir() const {
    return (Prefix + "/" BACKSTOP_PRIVATE_LIBDIR).str();
  }
  std::string library(llvm::StringRef Name) const {
    return (libraryDir() + "/" + Name).str();
  }
  std::string plugin() const { return library(BACKSTOP_PLUGIN_NAME); }
};

/// Returns Clang's arguments, without a program name.
std::vector<std::string> translate(const Invocation &Call);

} // namespace backstop

#endif // BACKSTOP_DRIVER_TRANSLATION_H
