//===- FaultMask.h - Keep SIGSEGV unblocked ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fault while SIGSEGV is blocked ends the process. So once faults give slots,
// that signal only seems to be blocked.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_FAULTMASK_H
#define BACKSTOP_SERVICES_MIRROR_FAULTMASK_H

#include "os/Signals.h"

#include <ucontext.h>

namespace backstop {

/// Has the calling thread take the faults that give slots, if there are any
/// and it has blocked every signal.
void unblockFaults();

/// Does that for every thread and handler, however it has blocked SIGSEGV. Only
/// an executable with the interposers may call this.
void unblockFaultsEverywhere();

/// Leaves a SIGSEGV that was sent pending, if the thread that \p Context
/// belongs to believes it to be blocked. Returns whether it has.
bool withholdSentFault(siginfo_t &Info, ucontext_t &Context);

/// What a new thread has to inherit along with its creator's signal mask.
SignalSet saveFaultMask();
void inheritFaultMask(SignalSet Saved);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_FAULTMASK_H
