//===- MaskedWaits.cpp - Waits of a static program ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/MaskedWaits.h"
#include "services/mirror/FaultMask.h"

using namespace backstop;

extern "C" {
decltype(sigsuspend) __real_sigsuspend;
decltype(ppoll) __real_ppoll;
decltype(pselect) __real_pselect;
decltype(epoll_pwait) __real_epoll_pwait;

int __backstop_mirror_sigsuspend(const sigset_t *Mask) {
  return __real_sigsuspend(TemporaryMask(Mask).get());
}

int __backstop_mirror_ppoll(pollfd *List, nfds_t Count, const timespec *Time,
                            const sigset_t *Mask) {
  return __real_ppoll(List, Count, Time, TemporaryMask(Mask).get());
}

int __backstop_mirror_pselect(int Count, fd_set *Read, fd_set *Write,
                              fd_set *Other, const timespec *Time,
                              const sigset_t *Mask) {
  return __real_pselect(Count, Read, Write, Other, Time,
                        TemporaryMask(Mask).get());
}

int __backstop_mirror_epoll_pwait(int Fd, epoll_event *Events, int Count,
                                  int Time, const sigset_t *Mask) {
  return __real_epoll_pwait(Fd, Events, Count, Time, TemporaryMask(Mask).get());
}
}
