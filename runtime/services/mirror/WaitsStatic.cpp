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
#include "services/mirror/FaultMask.h"

#include <poll.h>
#include <sys/epoll.h>

using namespace backstop;

extern "C" {
BACKSTOP_WRAPPER(int, sigsuspend, const sigset_t *Mask) {
  return __real_sigsuspend(TemporaryMask(Mask).get());
}

BACKSTOP_WRAPPER(int, ppoll, pollfd *List, nfds_t Count, const timespec *Time,
                 const sigset_t *Mask) {
  return __real_ppoll(List, Count, Time, TemporaryMask(Mask).get());
}

BACKSTOP_WRAPPER(int, pselect, int Count, fd_set *Read, fd_set *Write,
                 fd_set *Other, const timespec *Time, const sigset_t *Mask) {
  return __real_pselect(Count, Read, Write, Other, Time,
                        TemporaryMask(Mask).get());
}

BACKSTOP_WRAPPER(int, epoll_pwait, int Fd, epoll_event *Events, int Count,
                 int Time, const sigset_t *Mask) {
  return __real_epoll_pwait(Fd, Events, Count, Time, TemporaryMask(Mask).get());
}
}
