//===- IgnoreList.h - Sanitizer ignore lists ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads Clang's special case lists, as any editor may have saved them. The
// driver uses this too, so it depends on LLVM's Support library alone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_IGNORELIST_H
#define BACKSTOP_SUPPORT_IGNORELIST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SpecialCaseList.h"
#include <memory>
#include <string>
#include <vector>

namespace backstop {

class IgnoreList {
public:
  /// Reads \p Paths, later ones taking precedence. An error names the file.
  static llvm::Expected<IgnoreList> load(llvm::ArrayRef<std::string> Paths);

  /// Returns the file \p Path as UTF-8 with Unix line ends. An error calls it
  /// \p Name.
  static llvm::Expected<std::string> readText(llvm::StringRef Path,
                                              llvm::StringRef Name);

  /// Adds a list that readText() has returned, above those added before.
  llvm::Error add(llvm::StringRef Text, llvm::StringRef Name);

  /// One way to name a function, such as {"fun", "main"}.
  struct Query {
    llvm::StringRef Kind;
    llvm::StringRef Text;
  };

  /// Whether the last entry that matches any of \p Names excludes the function
  /// from \p Sanitizer.
  bool ignores(llvm::StringRef Sanitizer, llvm::ArrayRef<Query> Names) const;

  bool empty() const { return Lists.empty(); }

private:
  std::vector<std::unique_ptr<llvm::SpecialCaseList>> Lists;
};

} // namespace backstop

#endif // BACKSTOP_SUPPORT_IGNORELIST_H
