//===- WaitsStatic.cpp - The waits of a static program --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program has no references to rebind, so the driver links it with
// --wrap. That would also take a function or a variable of the program's own
// that has such a name, so the waits that merely have a timeout are left out.
//
//===----------------------------------------------------------------------===//

#include "core/Wrapper.h"
#include "services/heap/scan/Waits.h"
#include "services/mirror/MaskedWaits.h"

#include <features.h>

using namespace backstop::heap;

/// Returns the mirror's function \p Own, if that is linked, and else \p Real.
template <typename Function>
static WaitFunction *choose(Function *Own, WaitFunction *Real) {
  return Own ? reinterpret_cast<WaitFunction *>(uintptr_t(Own)) : Real;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" WaitFunction __real_sigsuspend, __real_ppoll, __real_epoll_pwait,
    __real_epoll_pwait2, __real_pselect, __real_syscall, __real_recvmsg;

#define BACKSTOP_NEXT(Name) choose(__backstop_mirror_##Name, __real_##Name)
#define BACKSTOP_WRAP(Name, Kind, Next)                                        \
  static WaitFunction *find_##Name() { return Next; }                          \
  extern "C" __attribute__((weak)) long __wrap_##Name(                         \
      long A, long B, long C, long D, long E, long F, long G) {                \
    if ((Kind) < HasNoMask || (Kind) == TakesSignal)                           \
      announceCall();                                                          \
    [[clang::musttail]] return standIn<Kind, find_##Name>(A, B, C, D, E, F,    \
                                                          G);                  \
  }                                                                            \
  BACKSTOP_ANNOUNCES_CALLS(Name, __wrap_##Name)

BACKSTOP_WRAP(sigsuspend, MaskIsFirst, BACKSTOP_NEXT(sigsuspend))
BACKSTOP_WRAP(__xpg_sigpause, TakesSignal, BACKSTOP_NEXT(sigsuspend))
BACKSTOP_WRAP(ppoll, MaskIsFourth, BACKSTOP_NEXT(ppoll))
BACKSTOP_WRAP(epoll_pwait, MaskIsFifth, BACKSTOP_NEXT(epoll_pwait))
#if __GLIBC_PREREQ(2, 35)
BACKSTOP_WRAP(epoll_pwait2, MaskIsFifth, __real_epoll_pwait2)
#endif
BACKSTOP_WRAP(pselect, MaskIsSixth, BACKSTOP_NEXT(pselect))
BACKSTOP_WRAP(recvmsg, TakesMessage, __real_recvmsg)
BACKSTOP_WRAP(syscall, TakesNumber, __real_syscall)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
