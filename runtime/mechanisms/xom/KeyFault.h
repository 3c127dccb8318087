//===- KeyFault.h - Faults on code that a key hides -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns such a fault into the response that a range check would have given.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_KEYFAULT_H
#define BACKSTOP_MECHANISMS_XOM_KEYFAULT_H

#include "core/Faults.h"

namespace backstop::xom {

/// A FaultFilter for SIGSEGV.
bool filterKeyFault(siginfo_t &Info, ucontext_t &Context);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_KEYFAULT_H
