//===- MemoryFile.h - Temporary files without a name ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver becomes Clang, and so cannot clean up after it. These files go
// away with the last process that has inherited them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_MEMORYFILE_H
#define BACKSTOP_DRIVER_MEMORYFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace backstop {

/// Returns a path that is good in this process and in its children.
llvm::Expected<std::string> createMemoryFile(llvm::StringRef Contents = {});

} // namespace backstop

#endif // BACKSTOP_DRIVER_MEMORYFILE_H
