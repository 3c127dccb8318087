//===- InterposeStatic.cpp - Thread creation in static programs -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program has no next definition to look up, so the driver links it
// with --wrap. The wrappers are weak, in case the program wraps the same names.
//
//===----------------------------------------------------------------------===//

#include "core/Wrapper.h"
#include "services/mirror/MirrorExports.h"
#include "services/mirror/Timers.h"

#include <sys/mman.h>

extern "C" {
decltype(pthread_create) __real_pthread_create;
decltype(thrd_create) __real_thrd_create;
decltype(timer_create) __real_timer_create;
decltype(mlockall) __real_mlockall;

__attribute__((weak)) int
__wrap_pthread_create(pthread_t *Thread, const pthread_attr_t *Attributes,
                      void *(*Routine)(void *), void *Argument) {
  return __backstop_mirror_pthread_create_v1(__real_pthread_create, Thread,
                                             Attributes, Routine, Argument);
}

__attribute__((weak)) int
__wrap_thrd_create(thrd_t *Thread, thrd_start_t Routine, void *Argument) {
  return __backstop_mirror_thrd_create_v1(__real_thrd_create, Thread, Routine,
                                          Argument);
}

__attribute__((weak)) int __wrap_timer_create(clockid_t Clock, sigevent *Event,
                                              timer_t *Timer) {
  announceCall();
  return backstop::createTimer(__real_timer_create, Clock, Event, Timer);
}
BACKSTOP_ANNOUNCES_CALLS(timer_create, __wrap_timer_create)

void __real_abort();

/// libc's own calls come here too.
__attribute__((weak)) void __wrap_abort() {
  __backstop_mirror_explain_starvation_v1();
  [[clang::musttail]] return __real_abort();
}

/// Leads to the definition in exe/Limits.cpp, which displaces libc's.
__attribute__((weak)) int __wrap_mlockall(int Flags) {
  return __real_mlockall(Flags);
}
}
