//===- Help.h - Help text and reference page ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two renderings of the table in Flags.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_HELP_H
#define BACKSTOP_DRIVER_HELP_H

#include "llvm/Support/raw_ostream.h"

namespace backstop {

/// Prints the section that follows Clang's own --help.
void printHelp(llvm::raw_ostream &OS);

/// Prints docs/reference/flags.md.
void printMarkdown(llvm::raw_ostream &OS);

/// Prints the OPTIONS section of the manual page.
void printRoff(llvm::raw_ostream &OS);

} // namespace backstop

#endif // BACKSTOP_DRIVER_HELP_H
