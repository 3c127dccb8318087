//===- KernelTables.h - The branches that Linux lists in tables -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linux has branches that its machine code does not show. A static key turns a
// nop into a jump, a fault goes on at its fix-up, and a warning goes on behind
// its trap. Each kind has a table. One more lists the functions that hide their
// return addresses.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_KERNELTABLES_H
#define BACKSTOP_VERIFY_KERNELTABLES_H

#include "Binary.h"

namespace backstop::verify {

/// Fills in the Detours and the ListedKeys of \p File.
void readKernelTables(Binary &File);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_KERNELTABLES_H
