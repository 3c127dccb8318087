//===- VersionScript.h - Keep the runtime exported --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable exports the runtime, so that its libraries share it, and the
// mirror's interposers, so that their calls reach them. A version script with
// `local: *` would hide both, and GNU ld lets no option or second script undo
// that. So the linker gets an amended copy of the user's script.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_VERSIONSCRIPT_H
#define BACKSTOP_DRIVER_VERSIONSCRIPT_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace backstop {

/// Amends the first version script that \p ClangArgs pass to the linker. One
/// that cannot be read is left for the linker to find or to report.
llvm::Error amendVersionScript(std::vector<std::string> &ClangArgs);

} // namespace backstop

#endif // BACKSTOP_DRIVER_VERSIONSCRIPT_H
