//===- LinkArgs.h - Clang's arguments for linking -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These choose the linker, its scripts and the parts of the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LINKARGS_H
#define BACKSTOP_DRIVER_LINKARGS_H

#include "Translation.h"

namespace backstop {

/// Returns the user's arguments, with those that the link needs around them.
std::vector<std::string> linkArgs(const Invocation &Call);

/// Whether the driver will have the linker place the code for \p Id.
bool arrangesLayout(const llvm::opt::InputArgList &Args, const Request &R,
                    const Job &J, Mechanism Id);

} // namespace backstop

#endif // BACKSTOP_DRIVER_LINKARGS_H
