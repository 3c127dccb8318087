//===- Symbols.h - The names of the runtime's symbols -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes a constant of each name in Symbols.def, so that a misspelt one does not
// compile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_SYMBOLS_H
#define BACKSTOP_ABI_SYMBOLS_H

#include "abi/Response.h"

namespace backstop::symbols {

/// A routine that has one symbol for each response.
struct ByResponse {
  const char *Recover, *Abort, *Trap;

  constexpr const char *operator[](Response How) const {
    return How == Response::Recover ? Recover
           : How == Response::Abort ? Abort
                                    : Trap;
  }
};

#define BACKSTOP_SYMBOL(Id, Name) inline constexpr char Id[] = Name;
#define BACKSTOP_SYMBOL_PREFIX(Id, Prefix) BACKSTOP_SYMBOL(Id, Prefix)
#define BACKSTOP_SYMBOL_BY_RESPONSE(Id, Before, After)                         \
  inline constexpr ByResponse Id = {                                           \
      Before "recover" After, Before "abort" After, Before "trap" After};
#include "abi/Symbols.def"

/// The routines with which a mechanism checks the pointers that libc follows.
struct LibcChecks {
  ByResponse Format, IOVector, Message;
  /// These are for buffers that the kernel fills.
  ByResponse InputIOVector, InputMessage;
  const char *PrintfPrefix;
};

inline constexpr LibcChecks SplitStackLibcChecks = {
    SplitStackCheckFormat,       SplitStackCheckIOVector,
    SplitStackCheckMessage,      SplitStackCheckInputIOVector,
    SplitStackCheckInputMessage, SplitStackPrintfPrefix};
inline constexpr LibcChecks XOMLibcChecks = {
    XOMCheckFormat,        XOMCheckIOVector,     XOMCheckMessage,
    XOMCheckInputIOVector, XOMCheckInputMessage, XOMPrintfPrefix};

/// Split-stack code calls the function f by the name f.split.
inline constexpr char SplitSuffix[] = ".split";

} // namespace backstop::symbols

#endif // BACKSTOP_ABI_SYMBOLS_H
