//===- Timers.h - Set up the threads of libc's timers -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_TIMERS_H
#define BACKSTOP_SERVICES_MIRROR_TIMERS_H

#include <signal.h>
#include <time.h>

namespace backstop {

/// Does the work of timer_create by way of \p Next.
__attribute__((visibility("hidden"))) int
createTimer(decltype(timer_create) *Next, clockid_t Clock, sigevent *Event,
            timer_t *Timer);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_TIMERS_H
