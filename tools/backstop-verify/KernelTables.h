//===- KernelTables.h - The branches that Linux lists in tables -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linux has branches that its machine code does not show. A static key turns a
// nop into a jump, a fault goes on at its fix-up, and a warning goes on behind
// its trap. Each kind has a table.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_KERNELTABLES_H
#define BACKSTOP_VERIFY_KERNELTABLES_H

#include "Binary.h"

namespace backstop::verify {

/// The tables that have no section in vmlinux are known by these symbols.
inline constexpr llvm::StringLiteral JumpTableBegin = "__start___jump_table",
                                     JumpTableEnd = "__stop___jump_table";

/// Fills in the Detours of \p File. \p JumpTable lies between the two symbols,
/// if the file has them.
void readKernelTables(Binary &File, Range JumpTable);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_KERNELTABLES_H
