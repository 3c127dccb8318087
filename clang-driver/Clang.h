//===- Clang.h - Finding the real Clang -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Clang is named by a path, fixed at build time or given by a flag. It is
// never looked up in PATH, where the driver itself may stand as `clang`, nor
// taken from the environment, which compiler caches do not see.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_CLANG_H
#define BACKSTOP_DRIVER_CLANG_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace backstop {

class Clang {
public:
  /// \p Chosen overrides the built-in path unless it is empty. \p Self is the
  /// driver's own executable.
  static llvm::Expected<Clang> find(llvm::StringRef Chosen,
                                    llvm::StringRef Self);

  /// Fails unless this Clang can load the plugin.
  llvm::Error checkVersion() const;

  /// The start of a command that runs it as clang or as clang++.
  std::vector<std::string> command(bool AsCXX) const;

  /// The path of another program in its directory.
  std::string sibling(const llvm::Twine &Name) const;

  /// The directory in which it looks for configuration files and programs.
  std::string directory(const llvm::opt::InputArgList &Args) const;

private:
  explicit Clang(llvm::StringRef Path) : Path(Path) {}

  std::string Path;
};

/// The first line that \p Command prints, or nothing.
std::string ask(llvm::ArrayRef<llvm::StringRef> Command);

} // namespace backstop

#endif // BACKSTOP_DRIVER_CLANG_H
