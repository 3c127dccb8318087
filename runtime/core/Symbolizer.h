//===- Symbolizer.h - Running llvm-symbolizer -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs llvm-symbolizer once, unseen by the program: it gets no SIGCHLD, has no
// child to reap, and needs no free descriptor.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SYMBOLIZER_H
#define BACKSTOP_CORE_SYMBOLIZER_H

#include "base/Base.h"

namespace backstop {

/// Runs the symbolizer with the null-terminated \p Argv and leaves what it
/// printed, if anything, as a string in \p Output. Call with signals blocked.
void runSymbolizer(const char *const *Argv, char *Output, size_t Size);

} // namespace backstop

#endif // BACKSTOP_CORE_SYMBOLIZER_H
