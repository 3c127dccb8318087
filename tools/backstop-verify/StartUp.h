//===- StartUp.h - Recognise start-up code ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The compiler's driver links a few functions of libc's and of its own runtime
// into every module. They are known by where they are and by all of their
// instructions, so that neither a name nor stripping changes the answer. Those
// of a toolchain that is not known here count as the program's.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_STARTUP_H
#define BACKSTOP_VERIFY_STARTUP_H

#include "Program.h"

namespace backstop::verify {

/// Where the start-up code that \p F begins with ends. Functions that have
/// neither unwind information nor a size run together, so more may follow.
uint64_t skipStartUpCode(const Program &P, const Function &F);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_STARTUP_H
