//===- WaitsStatic.cpp - Waits with a mask in a static executable ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This completes StandInsStatic.cpp. The driver leaves it out if there is an
// allocator, which wraps the same functions.
//
//===----------------------------------------------------------------------===//

#include "core/Wrapper.h"
#include "services/mirror/MaskedWaits.h"

extern "C" {
BACKSTOP_WRAPPER(int, sigsuspend, const sigset_t *Mask) {
  announceCall();
  return __backstop_mirror_sigsuspend(Mask);
}

BACKSTOP_WRAPPER(int, ppoll, pollfd *List, nfds_t Count, const timespec *Time,
                 const sigset_t *Mask) {
  announceCall();
  return __backstop_mirror_ppoll(List, Count, Time, Mask);
}

BACKSTOP_WRAPPER(int, pselect, int Count, fd_set *Read, fd_set *Write,
                 fd_set *Other, const timespec *Time, const sigset_t *Mask) {
  announceCall();
  return __backstop_mirror_pselect(Count, Read, Write, Other, Time, Mask);
}

BACKSTOP_WRAPPER(int, epoll_pwait, int Fd, epoll_event *Events, int Count,
                 int Time, const sigset_t *Mask) {
  announceCall();
  return __backstop_mirror_epoll_pwait(Fd, Events, Count, Time, Mask);
}
}

BACKSTOP_ANNOUNCES_CALLS(sigsuspend, __wrap_sigsuspend)
BACKSTOP_ANNOUNCES_CALLS(ppoll, __wrap_ppoll)
BACKSTOP_ANNOUNCES_CALLS(pselect, __wrap_pselect)
BACKSTOP_ANNOUNCES_CALLS(epoll_pwait, __wrap_epoll_pwait)
