//===- MaskedWaits.h - Waits of a static program ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These keep SIGSEGV deliverable during a call that sets its own signal mask.
// The wrappers of those calls lead here: an allocator's if there is one, and
// otherwise those of WaitsStatic.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MASKEDWAITS_H
#define BACKSTOP_SERVICES_MIRROR_MASKEDWAITS_H

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
// An allocator may be linked without the mirror.
#define BACKSTOP_MASKED_WAIT(Name)                                             \
  __attribute__((                                                              \
      weak, visibility("hidden"))) decltype(Name) __backstop_mirror_##Name;
BACKSTOP_MASKED_WAIT(sigsuspend)
BACKSTOP_MASKED_WAIT(ppoll)
BACKSTOP_MASKED_WAIT(pselect)
BACKSTOP_MASKED_WAIT(epoll_pwait)
#undef BACKSTOP_MASKED_WAIT
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

#endif // BACKSTOP_SERVICES_MIRROR_MASKEDWAITS_H
