//===- LibcCalls.h - Check the pointers that libc is given ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Range checks cannot see the reads that libc and the kernel make. Before each
// call to a function that copies, scans or writes out memory, this marks the
// addresses that will be read. A mark is empty inline assembly with a memory
// operand, which the machine pass checks like any other read. Formats and I/O
// vectors are left to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_LIBCCALLS_H
#define BACKSTOP_XOM_LIBCCALLS_H

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::xom {

struct Settings;

void checkLibcCalls(llvm::Function &F, const Settings &Wanted);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_LIBCCALLS_H
