//===- MirrorExports.h - The mirror's entry points --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libbackstop-module.a and the executables' objects call these entry points.
// They may be linked against the shared runtime, so they can use nothing else
// of it. Instrumented code does not call these itself.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MIRROREXPORTS_H
#define BACKSTOP_SERVICES_MIRROR_MIRROREXPORTS_H

#include "base/Base.h"

#include <pthread.h>
#include <threads.h>

/// Sets the process and the calling thread up. Idempotent. \p Envp is as for
/// initCommon().
BACKSTOP_EXPORT void __backstop_mirror_start_v1(char **Envp);

/// Starts the mirror for the sake of an executable's libraries, unless the
/// executable has started without it.
BACKSTOP_EXPORT void __backstop_mirror_start_by_default_v1(char **Envp);

/// Says that code without thread checks lies at \p Code, after start-up.
BACKSTOP_EXPORT void __backstop_mirror_note_unchecked_v1(const void *Code);

/// Sets the calling thread up, or returns false if there is no mirror yet. If
/// \p MayStart, it makes the mirror as soon as libc can be used. Otherwise it
/// needs no relocation.
BACKSTOP_EXPORT bool __backstop_mirror_enter_v1(bool MayStart);

namespace backstop {
/// The definitions that a dynamic executable's interposers hide.
struct Successors {
  void *PthreadCreate, *ThrdCreate;
};
} // namespace backstop

/// Keeps \p Found in the runtime's read-only page. Call once, after start-up.
BACKSTOP_EXPORT void
__backstop_mirror_set_successors_v1(backstop::Successors Found);

/// Returns null pointers until the successors have been set.
BACKSTOP_EXPORT backstop::Successors __backstop_mirror_successors_v1();

// Each of these calls \p Next, so that the new thread is set up before it runs
// \p Routine.
BACKSTOP_EXPORT int __backstop_mirror_pthread_create_v1(
    decltype(pthread_create) *Next, pthread_t *Thread,
    const pthread_attr_t *Attributes, void *(*Routine)(void *), void *Argument);
BACKSTOP_EXPORT int
__backstop_mirror_thrd_create_v1(decltype(thrd_create) *Next, thrd_t *Thread,
                                 thrd_start_t Routine, void *Argument);

// These stand in for system calls, and fail as os/Error.h says.
BACKSTOP_EXPORT long __backstop_mirror_mlockall_v1(int Flags);
BACKSTOP_EXPORT long __backstop_mirror_arch_prctl_v1(int Code,
                                                     uintptr_t Address);
BACKSTOP_EXPORT long __backstop_mirror_prlimit_v1(pid_t Pid, int Resource,
                                                  const void *New, void *Old);

#endif // BACKSTOP_SERVICES_MIRROR_MIRROREXPORTS_H
