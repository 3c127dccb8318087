//===- StandInsStatic.cpp - The stand-ins of a static executable ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These do the work of StandIns.cpp. Within a static libc, every jump leads to
// one function, which the driver wraps.
//
//===----------------------------------------------------------------------===//

#include "core/SignalCalls.h"
#include "core/Wrapper.h"
#include "os/glibc/Signals.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/MirrorExports.h"

using namespace backstop;

extern "C" {
BACKSTOP_WRAPPER(void, _longjmp_unwind, sigjmp_buf Target, int Value) {
  if (sigset_t *Mask = libc::savedMaskOf(Target))
    __backstop_mirror_disguise_mask_v1(*Mask);
  __real__longjmp_unwind(Target, Value);
}

BACKSTOP_WRAPPER(int, setcontext, ucontext_t *Target) {
  __backstop_mirror_disguise_mask_v1(Target->uc_sigmask);
  return __real_setcontext(Target);
}

/// This leaves by a jump, so that libc saves the caller's own context.
BACKSTOP_WRAPPER(int, swapcontext, ucontext_t *Own, ucontext_t *Target) {
  __backstop_mirror_disguise_mask_v1(Target->uc_sigmask);
  [[clang::musttail]] return __real_swapcontext(Own, Target);
}

// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) sighandler_t __wrap_ssignal(int Signal,
                                                  sighandler_t Handler) {
  return signal(Signal, Handler);
}

__attribute__((
    weak, alias("__wrap_ssignal"))) decltype(__wrap_ssignal) __wrap_bsd_signal;

// These need no wrapping: each displaces a member of libc that holds nothing
// else.

__attribute__((weak)) sighandler_t sigset(int Signal,
                                          sighandler_t Wanted) noexcept {
  announceCall();
  return __backstop_sigset_v1(Signal, Wanted);
}
BACKSTOP_ANNOUNCES_CALLS(sigset, sigset)

__attribute__((weak)) int sigignore(int Signal) noexcept {
  return __backstop_sigignore_v1(Signal);
}

__attribute__((weak)) int sighold(int Signal) noexcept {
  announceCall();
  return __backstop_mask_signal_v1(SIG_BLOCK, Signal);
}
BACKSTOP_ANNOUNCES_CALLS(sighold, sighold)

__attribute__((weak)) int sigrelse(int Signal) noexcept {
  return __backstop_mask_signal_v1(SIG_UNBLOCK, Signal);
}

__attribute__((weak)) int sigblock(int Mask) noexcept {
  announceCall();
  return __backstop_change_short_mask_v1(SIG_BLOCK, Mask);
}
BACKSTOP_ANNOUNCES_CALLS(sigblock, sigblock)

__attribute__((weak)) int sigsetmask(int Mask) noexcept {
  announceCall();
  return __backstop_change_short_mask_v1(SIG_SETMASK, Mask);
}
BACKSTOP_ANNOUNCES_CALLS(sigsetmask, sigsetmask)
// NOLINTEND(readability-identifier-naming)
}
