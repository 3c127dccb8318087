//===- Script.h - The names in a linker script ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the symbols that a script assigns, the files that it names and the
// versions that it defines. It checks no syntax, which is left to the linker.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_SCRIPT_H
#define BACKSTOP_DRIVER_LD_SCRIPT_H

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace backstop::ld {

/// Each word is a part of the script's text, with its quotes if it has any.
struct Script {
  /// This may include a few words that are only compared.
  std::vector<llvm::StringRef> Assigned;
  std::vector<llvm::StringRef> SearchDirs;
  /// The operands of INPUT, GROUP, STARTUP and INCLUDE.
  std::vector<llvm::StringRef> Files;
  /// What stands between the braces of each VERSION command.
  std::vector<llvm::StringRef> Versions;
};

Script scanScript(llvm::StringRef Text);

void skipBlanksAndComments(llvm::StringRef &Text);

inline llvm::StringRef unquote(llvm::StringRef Word) { return Word.trim('"'); }

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_SCRIPT_H
