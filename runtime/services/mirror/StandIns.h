//===- StandIns.h - Stand in for libc once faults give slots ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Once faults give slots, SIGSEGV must stay unblocked and the runtime's handler
// in front, and a new program must not notice. Few processes get that far. So
// references to the functions of libc that could undo it are only then led to
// stand-ins. A static executable has StandInsStatic.cpp instead.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_STANDINS_H
#define BACKSTOP_SERVICES_MIRROR_STANDINS_H

namespace backstop {

/// Binds the stand-ins, of which an executable that \p HasInterposers needs
/// fewer. Call it once, and only from a module that stays loaded. Returns
/// whether the stand-ins now get the program's calls of sigprocmask.
bool bindStandIns(bool HasInterposers);

/// Whether any copy of the runtime has done that to this copy's libc.
bool areStandInsBound();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_STANDINS_H
