//===- FramePrinter.h - Frames in the sanitizers' format --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns code addresses into "#0 0x... in function file:line:column" lines, or
// into a module, offset and build ID where there are no symbols.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_FRAMEPRINTER_H
#define BACKSTOP_CORE_FRAMEPRINTER_H

#include "core/Unwind.h"

namespace backstop {

/// An object of this class is large, and belongs on the report stack.
class FramePrinter {
public:
  /// Adds an address to look up. Addresses are numbered in this order.
  void add(uintptr_t Pc);

  /// Looks up all of them, in one run of the symbolizer.
  void symbolize();

  /// Prints addresses \p First to before \p Last as one stack.
  void printStack(unsigned First, unsigned Last) const;

  /// Gives "location in function" for an address, as on a SUMMARY line.
  void summarize(unsigned Index, char *Text, size_t Size) const;

private:
  struct Address {
    uintptr_t Pc;
    const char *Path;   ///< Null outside all modules. Not terminated.
    const char *Answer; ///< Lines of function and location, until an empty one.
    int PathLength;
  };
  const char *describe(const Address &Entry, const char *Answer,
                       const char *&Function, char *Location) const;

  static constexpr unsigned MaxAddresses =
      StackTrace::MaxSize + 1 + 2 * RecordedStack::MaxSize;
  static constexpr unsigned FixedArguments = 3;
  Address Addresses[MaxAddresses];
  const char *Argv[FixedArguments + MaxAddresses + 1];
  unsigned Count = 0, QueryCount = 0;
  size_t QueriesUsed = 0;
  char Queries[32 * 1024];
  char Answers[64 * 1024];
};

} // namespace backstop

#endif // BACKSTOP_CORE_FRAMEPRINTER_H
