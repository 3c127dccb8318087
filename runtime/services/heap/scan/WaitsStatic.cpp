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

#include "services/heap/scan/Waits.h"

#include <features.h>

using namespace backstop::heap;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
#define BACKSTOP_WRAP(Name, Kind, Original)                                    \
  extern "C" WaitFunction __real_##Original;                                   \
  static WaitFunction *find_##Name() { return __real_##Original; }             \
  extern "C" __attribute__((weak)) long __wrap_##Name(                         \
      long A, long B, long C, long D, long E, long F, long G) {                \
    [[clang::musttail]] return standIn<Kind, find_##Name>(A, B, C, D, E, F,    \
                                                          G);                  \
  }

BACKSTOP_WRAP(sigsuspend, MaskIsFirst, sigsuspend)
BACKSTOP_WRAP(__xpg_sigpause, TakesSignal, sigsuspend)
BACKSTOP_WRAP(ppoll, MaskIsFourth, ppoll)
BACKSTOP_WRAP(epoll_pwait, MaskIsFifth, epoll_pwait)
#if __GLIBC_PREREQ(2, 35)
BACKSTOP_WRAP(epoll_pwait2, MaskIsFifth, epoll_pwait2)
#endif
BACKSTOP_WRAP(pselect, MaskIsSixth, pselect)
BACKSTOP_WRAP(syscall, TakesNumber, syscall)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
