//===- Repair.h - Replace the inputs whose split symbols are wrong --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The user's files are only read. An object that needs no repair costs a
// reading of its symbol table, and of a few relocations.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_REPAIR_H
#define BACKSTOP_DRIVER_LD_REPAIR_H

#include "Link.h"

namespace backstop::ld {

/// Sets the replacement of each object and archive of \p L that needs one.
/// \p Compiler is Clang with the arguments that load the plugin.
llvm::Error repairInputs(Link &L, llvm::ArrayRef<std::string> Compiler,
                         Scratch &Files);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_REPAIR_H
