//===- CxxLibrary.h - The buffers that the C++ library is given -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Strings, streams and facets do much of their work inside libstdc++ or libc++,
// which have no checks. There are too many such functions to list, but a
// mangled name tells which parameters point to characters. Pointers that the
// library loads from an object, such as a string's own, are left out.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_CXXLIBRARY_H
#define BACKSTOP_RANGECHECKS_CXXLIBRARY_H

#include <string>

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace backstop::ranges {

/// Tags the virtual calls by which a stream buffer moves a block. This must run
/// before inlining, after which nothing tells them from other indirect calls.
void tagStreamBufferCalls(llvm::Module &M);

/// Describes the arguments of \p Call as LibcReaders.def would or, for
/// \p Writes, as LibcWriters.def would. The result is empty unless the call
/// goes into the C++ library.
std::string describeCxxCall(const llvm::CallBase &Call, bool Writes);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_CXXLIBRARY_H
