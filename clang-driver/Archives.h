//===- Archives.h - What the user's archives define -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator is linked first, so that it displaces libc's and any other. But
// a linker takes no member out of an archive for a symbol that it has already,
// so the program's own operator new would be lost there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_ARCHIVES_H
#define BACKSTOP_DRIVER_ARCHIVES_H

#include "llvm/Option/ArgList.h"

namespace backstop {

/// Whether the link names an archive that replaces operator new or delete, and
/// is neither a C++ library nor an allocator. The linker's own directories and
/// the inputs of its scripts are not searched.
bool hasOperatorsInArchive(const llvm::opt::InputArgList &Args);

} // namespace backstop

#endif // BACKSTOP_DRIVER_ARCHIVES_H
