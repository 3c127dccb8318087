//===- NewProgram.h - What a new program inherits ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mechanism that needs SIGSEGV keeps it unblocked and handled, whatever the
// program has asked for. A program that is started has to inherit what its
// starter believes in.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_NEWPROGRAM_H
#define BACKSTOP_CORE_NEWPROGRAM_H

#include "os/Signals.h"

namespace backstop {

/// While this lives, the kernel has the mask that hook::ApparentMask gives. If
/// the process has no other thread, it also really ignores a SIGSEGV that it
/// seems to.
class RevealedSignals {
public:
  RevealedSignals();
  ~RevealedSignals();
  RevealedSignals(const RevealedSignals &) = delete;
  RevealedSignals &operator=(const RevealedSignals &) = delete;

private:
  /// The mask to go back to, or zero.
  SignalSet Disguised = 0;
  /// The action of SIGSEGV to go back to, if it has a handler.
  os::KernelAction Displaced = {};
};

/// Has a shared libc start programs with their signals revealed. This copy of
/// the runtime must stay loaded. Only the first call has an effect.
void standInForProgramStarts();

} // namespace backstop

#endif // BACKSTOP_CORE_NEWPROGRAM_H
