//===- LibcCalls.h - Check the pointers that libc is given ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Range checks cannot see the accesses that libc, the C++ library and the
// kernel make. Before each call to a function that copies, scans or transfers
// memory, this marks the addresses that will be used. A mark is empty inline
// assembly with a memory operand, which the machine pass checks like any other
// read. Formats and I/O vectors are left to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_LIBCCALLS_H
#define BACKSTOP_RANGECHECKS_LIBCCALLS_H

#include "abi/Symbols.h"

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::ranges {

/// The pointers to mark. Each value includes the ones before it.
enum class Pointers { BlocksRead, Read, ReadOrWritten };

// Each of these two acts once on a function, for whichever mechanism is first.

void markLibcPointers(llvm::Function &F, Pointers Wanted);

/// Has formats and I/O vectors checked by those of \p Checks that respond as
/// \p How says. Their kinds are those that were marked.
void checkLibcStructures(llvm::Function &F, const symbols::LibcChecks &Checks,
                         Response How);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_LIBCCALLS_H
