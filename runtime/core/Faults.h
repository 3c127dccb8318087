//===- Faults.h - Seeing faults before the program does ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mechanism claims a signal and filters it. What no filter takes goes to the
// action that the program asked for, with its mask and flags. The stand-ins for
// sigaction and signal keep that so when the program changes its action later.
// Beneath all this, one mechanism may relay every handler.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_FAULTS_H
#define BACKSTOP_CORE_FAULTS_H

#include "core/Forwarder.h"
#include "core/Hooks.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Signals.h"

#include <signal.h>
#include <ucontext.h>

namespace backstop {

/// Returns whether it has dealt with the signal. Runs with all signals blocked.
using FaultFilter = bool (*)(siginfo_t &Info, ucontext_t &Context);

constexpr int LastClaimable = SIGSEGV;

/// Puts \p Filter in front of the present action of \p Signal, which is
/// a signal up to LastClaimable that dumps core. A repeated call takes the
/// signal back from a handler that was installed behind our back. Safe in a
/// signal handler.
void claimSignal(int Signal, FaultFilter Filter) BACKSTOP_SHARED(claim_signal);

/// Like claimSignal(), for a filter that is there to report. The masks of the
/// program's handlers stay as they are.
void watchSignal(int Signal, FaultFilter Filter) BACKSTOP_SHARED(watch_signal);

/// Whether \p Signal has been claimed, and not merely watched.
bool isNeeded(int Signal) BACKSTOP_SHARED(is_signal_needed);

/// Whether the program ignores \p Signal, and the runtime handles it.
bool isSeeminglyIgnored(int Signal) BACKSTOP_SHARED(is_seemingly_ignored);

/// Removes the filters that are about to be unloaded. A signal that has no
/// filter left goes back to the program.
void releaseSignals(IsUnloading *Matches) BACKSTOP_SHARED(release_signals);

/// Call this before releaseSignals(), if this copy of the runtime is about to
/// be unloaded. Returns a forwarder that nothing needs afterwards, or null.
Forwarder detachFaultHandler();

/// Has the signal arrive again, with its default action, when the handler
/// returns. A core dump then shows the place and the cause.
void takeDefaultAction(int Signal, siginfo_t *Info);

/// Gives the mask under which the program's handler of a claimed signal is to
/// run, from the interrupted mask and the one that the program expects.
using HandlerMaskHook = SignalSet(SignalSet Before, SignalSet Wanted);
void setHandlerMaskHook(HandlerMaskHook *Hook)
    BACKSTOP_SHARED(set_handler_mask_hook);

/// The mask that a handler's return will restore.
inline uint64_t &signalMaskOf(ucontext_t &Context) {
  return libc::kernelSet(Context.uc_sigmask);
}

using SignalAction = struct sigaction;
using SigactionFunction = int(int, const SignalAction *, SignalAction *);
using SignalFunction = sighandler_t(int, sighandler_t);

/// Does the work of sigaction by way of \p Next.
using SignalRelay = int(SigactionFunction *Next, int Signal,
                        const SignalAction *New, SignalAction *Old);

/// Sends every later change of an action through \p Relay, the filters' too.
void setSignalRelay(SignalRelay *Relay) BACKSTOP_SHARED(set_signal_relay);

/// Whether the executable has stand-ins for sigaction and signal. A call that
/// reaches a library's stand-ins has then been dealt with already.
bool executableInterposesSignals()
    BACKSTOP_SHARED(executable_interposes_signals);

/// Passes \p Present, the action of \p Signal, through the stand-in \p Set once
/// more. Another thread may change the action at the same time, and its choice
/// wins.
template <typename StandIn>
void setActionAgain(StandIn Set, int Signal, const SignalAction &Present) {
  SignalAction Expected = Present, Wanted = Present, Found;
  while (!Set(libc::sigaction, Signal, &Wanted, &Found) &&
         Found.sa_handler != Expected.sa_handler) {
    Expected = Wanted;
    Wanted = Found;
  }
}

} // namespace backstop

/// Keeps, in read-only memory, the definitions that the interposers of a
/// dynamic executable hide.
BACKSTOP_EXPORT void
__backstop_set_signal_successors_v1(backstop::SigactionFunction *Sigaction,
                                    backstop::SignalFunction *Signal);

// These stand in for libc's functions. For a signal that is not claimed they
// call \p Next or, if that is null, the successor.
BACKSTOP_EXPORT int __backstop_sigaction_v1(backstop::SigactionFunction *Next,
                                            int Signal,
                                            const backstop::SignalAction *New,
                                            backstop::SignalAction *Old);
BACKSTOP_EXPORT sighandler_t __backstop_signal_v1(
    backstop::SignalFunction *Next, int Signal, sighandler_t Handler);

/// What signal() is under a strict C standard.
BACKSTOP_EXPORT sighandler_t __backstop_sysv_signal_v1(int Signal,
                                                       sighandler_t Handler);

/// libc keeps this setting where only its own signal() can see it.
BACKSTOP_EXPORT int __backstop_siginterrupt_v1(int Signal, bool Interrupts);

#endif // BACKSTOP_CORE_FAULTS_H
