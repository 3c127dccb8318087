//===- ResponseFiles.h - Expansion of @file arguments ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Expands response and configuration files with the code that Clang uses, and
// notes two things that Clang would not: a file that is malformed, and one
// that can be read only once.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_RESPONSEFILES_H
#define BACKSTOP_DRIVER_RESPONSEFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace backstop {

struct Expansion {
  llvm::SmallVector<const char *, 0> Args;
  /// The regular files that were read.
  std::vector<std::string> Files;
  /// A file was a pipe, so Clang cannot be left to read it again.
  bool DrainedPipe = false;
  /// Describes the first file that was split into arguments, but probably not
  /// into those that its author meant. Empty if there is none.
  std::string Malformed;
  /// A malformed file names a mechanism, which may be missing from Args.
  bool MayHideFlag = false;
};

/// As in Clang, an @file that does not exist stays in place, to be reported as
/// a missing input.
llvm::Expected<Expansion> expandResponseFiles(llvm::ArrayRef<const char *> Args,
                                              llvm::BumpPtrAllocator &Alloc);

/// Reads the configuration file \p Path, and those that it includes, which may
/// lie in \p SearchDirs.
llvm::Expected<Expansion>
expandConfigFile(llvm::StringRef Path,
                 llvm::ArrayRef<llvm::StringRef> SearchDirs,
                 llvm::BumpPtrAllocator &Alloc);

} // namespace backstop

#endif // BACKSTOP_DRIVER_RESPONSEFILES_H
