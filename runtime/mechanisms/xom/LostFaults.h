//===- LostFaults.h - Faults that cannot reach the runtime ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A constant in the code normally loses the key at its first read. That takes a
// fault, which ends the process while SIGSEGV is really blocked and goes astray
// once the runtime's handler is replaced. So at the first sign that either may
// happen, all constants lose the key at once.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_LOSTFAULTS_H
#define BACKSTOP_MECHANISMS_XOM_LOSTFAULTS_H

#include "base/Base.h"

namespace backstop::xom {

/// Reveals the constants of every module, present and future. Safe in a signal
/// handler.
void expectLostFaults();

/// Called once the module at \p Header has the key, from its constructors.
void prepareForLostFaults(uintptr_t Header, unsigned Needs);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_LOSTFAULTS_H
