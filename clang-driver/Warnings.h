//===- Warnings.h - The driver's own warnings -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Clang prints no warning on another program's behalf, so the driver follows
// the flags that control them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_WARNINGS_H
#define BACKSTOP_DRIVER_WARNINGS_H

#include "Request.h"

namespace backstop {

class Warnings {
public:
  /// \p Program is the name that the driver was called by.
  Warnings(const llvm::opt::InputArgList &Args, llvm::StringRef Program)
      : Args(Args), Program(Program) {}

  /// Prints a warning that -w silences, and that -Werror leaves a warning.
  void advise(const llvm::Twine &Message) const;

  /// Warns of the options whose mechanisms are off. Fails under -Werror.
  llvm::Error checkUnusedOptions(const Request &R) const;

private:
  const llvm::opt::InputArgList &Args;
  llvm::StringRef Program;
};

} // namespace backstop

#endif // BACKSTOP_DRIVER_WARNINGS_H
