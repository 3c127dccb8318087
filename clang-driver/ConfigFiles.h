//===- ConfigFiles.h - Clang's configuration files ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A configuration file can hold Backstop's flags, which Clang would reject, and
// flags such as -static, on which the driver's own additions depend. So the
// driver finds the files by Clang's rules, and writes their contents into the
// command.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_CONFIGFILES_H
#define BACKSTOP_DRIVER_CONFIGFILES_H

#include "Clang.h"
#include "ResponseFiles.h"

namespace backstop {

/// Returns a command that means what \p Command does, but has the contents of
/// its configuration files in their place. Its Files are those files. One that
/// cannot be found is left for Clang to report.
llvm::Expected<Expansion> inlineConfigFiles(Expansion Command,
                                            const Clang &Compiler, bool AsCXX,
                                            llvm::BumpPtrAllocator &Alloc);

} // namespace backstop

#endif // BACKSTOP_DRIVER_CONFIGFILES_H
