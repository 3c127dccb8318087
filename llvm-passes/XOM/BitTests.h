//===- BitTests.h - Reads by a bit number -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The instruction bt adds an eighth of its bit number to the address of its
// operand, and so can read a bit anywhere. LLVM never selects that form, but a
// kernel tests its bitmaps with it, in inline assembly.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_BITTESTS_H
#define BACKSTOP_XOM_BITTESTS_H

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::xom {

/// Has the byte checked that each such test in \p F reads.
void markBitTests(llvm::Function &F);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_BITTESTS_H
