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

/// Call this before any mask is disguised. The calling thread then knows
/// whether it has blocked SIGSTKFLT for its own sake.
void noteGenuineMask();

/// Has the calling thread take the faults that give slots, if there are any.
/// Unless the program's calls come here, it must have blocked every signal.
void unblockFaults();

/// Does that for every handler. The program's calls of sigaction must come to
/// the runtime.
void unblockFaultsInHandlers();

/// Does that for every thread too. Only an executable with the interposers may
/// call this.
void unblockFaultsEverywhere();

/// Returns the mask that the calling thread believes in while the kernel has
/// \p Mask.
SignalSet revealFaultMask(SignalSet Mask);

/// Holds what a call like sigsuspend needs in place of the program's mask.
class TemporaryMask {
public:
  /// \p Wanted may be null.
  explicit TemporaryMask(const sigset_t *Wanted);
  ~TemporaryMask();
  TemporaryMask(const TemporaryMask &) = delete;
  TemporaryMask &operator=(const TemporaryMask &) = delete;

  const sigset_t *get() const { return Chosen; }

private:
  const sigset_t *Chosen;
  sigset_t Disguised;
  SignalSet Saved = 0;
};

/// Leaves a SIGSEGV that was sent pending, if the thread that \p Context
/// belongs to believes it to be blocked. Returns whether it has.
bool withholdSentFault(siginfo_t &Info, ucontext_t &Context);

/// What a new thread has to inherit along with its creator's signal mask.
SignalSet saveFaultMask();
void inheritFaultMask(SignalSet Saved);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_FAULTMASK_H
