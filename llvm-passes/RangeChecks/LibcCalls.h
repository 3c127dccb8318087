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
// read or write. Formats and I/O vectors are left to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_LIBCCALLS_H
#define BACKSTOP_RANGECHECKS_LIBCCALLS_H

#include "abi/Symbols.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace backstop::ranges {

/// Has the machine pass check \p Pointer as if it were read at this place.
void markRead(llvm::IRBuilderBase &Builder, llvm::Value *Pointer);

/// The pointers to mark.
enum class Pointers { BlocksRead, Read, Written, ReadOrWritten };

/// Marks a function's reads once and its writes once, for whichever mechanism
/// is the first to ask for each.
void markLibcPointers(llvm::Function &F, Pointers Wanted);

/// Has formats and I/O vectors checked by those of \p Checks that respond as
/// \p How says. Their kinds are those that were marked. This acts once on a
/// function, for whichever mechanism is first.
void checkLibcStructures(llvm::Function &F, const symbols::LibcChecks &Checks,
                         Response How);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_LIBCCALLS_H
