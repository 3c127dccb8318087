//===- NewProgram.h - What a new program inherits ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mechanism may keep a signal unblocked or handled, whatever the program has
// asked for. A program that is started has to inherit what its
// starter believes in.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_NEWPROGRAM_H
#define BACKSTOP_CORE_NEWPROGRAM_H

#include "core/Faults.h"
#include "os/Signals.h"

namespace backstop {

/// While this lives, the kernel has the mask that hook::ApparentMask gives. It
/// also really ignores the signals that it seems to, unless another thread may
/// need their handlers.
class RevealedSignals {
public:
  RevealedSignals();
  ~RevealedSignals();
  RevealedSignals(const RevealedSignals &) = delete;
  RevealedSignals &operator=(const RevealedSignals &) = delete;

private:
  /// The mask to go back to, or zero.
  SignalSet Disguised = 0;
  /// The actions to go back to, of those that have a handler.
  os::KernelAction Displaced[LastClaimable + 1] = {};
};

/// Has a shared libc start programs with their signals revealed. This copy of
/// the runtime must stay loaded. Only the first call has an effect.
void standInForProgramStarts();

} // namespace backstop

#endif // BACKSTOP_CORE_NEWPROGRAM_H
