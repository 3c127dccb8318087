//===- Scratch.h - Temporary files that stand in for inputs ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy keeps the last part of its original's path, which --exclude-libs and
// the patterns of scripts look at. What the linker says about a copy is turned
// into words about the original.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_SCRATCH_H
#define BACKSTOP_DRIVER_LD_SCRATCH_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace backstop::ld {

class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  ~Scratch();

  /// Creates a file that stands for \p Original, and returns its path.
  llvm::Expected<std::string> write(llvm::StringRef Original,
                                    llvm::StringRef Contents);

  bool empty() const { return Root.empty(); }

  /// Puts the originals' paths in place of the copies'. \p IsEscaped says that
  /// \p Text spells paths as a makefile does.
  std::string restoreNames(llvm::StringRef Text, bool IsEscaped = false) const;

private:
  std::string pathOf(size_t Index) const;

  llvm::SmallString<128> Root;
  std::vector<std::string> Originals;
};

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_SCRATCH_H
