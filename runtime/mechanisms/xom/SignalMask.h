//===- SignalMask.h - Keeping SIGSEGV deliverable ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Some faults by key belong to a correct program, and the runtime must get to
// answer them. But the kernel ends a thread that faults with SIGSEGV blocked,
// and programs commonly block everything. So SIGSEGV is then only masked: it
// stays unblocked, and the program is shown a blocked signal.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_SIGNALMASK_H
#define BACKSTOP_MECHANISMS_XOM_SIGNALMASK_H

#include "core/Faults.h"

namespace backstop::xom {

/// Starts masking, and returns true, if there is a key and the executable has
/// the interposers.
bool startMasking();

/// Returns whether the SIGSEGV that \p Info describes must not reach the
/// program's action. If so, it has been dealt with as the kernel would have.
bool withholdMaskedSignal(siginfo_t &Info, ucontext_t &Context);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_SIGNALMASK_H
