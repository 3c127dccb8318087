//===- Print.h - Messages and fatal errors ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Formats text and sends it where reports go. Everything here is safe in a
// signal handler and before start-up. The formats are %s, %.*s, %c, %d, %u, %x
// and %p, with l or z and a zero-padded width; there is no floating point.
//
// A string may be a path or a name of the user's, so everything but format()
// writes its control characters as \xNN. %-s copies a string as it is, and is
// for the runtime's own colours and hints.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_PRINT_H
#define BACKSTOP_CORE_PRINT_H

#include "base/Base.h"
#include "core/Shared.h"

namespace backstop {

/// Like snprintf, but returns whether the whole text fitted.
BACKSTOP_PRINTF(3, 4)
bool format(char *Buffer, size_t Size, const char *Format, ...);

/// Like format(), for text that a person will read.
BACKSTOP_PRINTF(3, 4)
void formatMessage(char *Buffer, size_t Size, const char *Format, ...);

/// Prints the text with no prefix.
BACKSTOP_PRINTF(1, 2) void print(const char *Format, ...);

/// Prints "==PID==Backstop: text\n" if the verbosity is at least \p Level.
BACKSTOP_PRINTF(2, 3) void verbose(int Level, const char *Format, ...);

/// Prints "==PID==WARNING: Backstop: text\n".
BACKSTOP_PRINTF(1, 2) void warn(const char *Format, ...);

/// Prints "==PID==ERROR: Backstop: kind: text\n==PID==ABORTING\n" and dies.
/// \p Kind is in kebab case. Give the remedy as "\nHINT: ..." in the text.
[[noreturn]] BACKSTOP_PRINTF(2, 3) void fatal(const char *Kind,
                                              const char *Format, ...);

/// Ends the process by SIGABRT, or as the options ask. No signal handler and
/// no exit handler of the program runs.
[[noreturn]] void die() BACKSTOP_SHARED(die);

} // namespace backstop

#endif // BACKSTOP_CORE_PRINT_H
