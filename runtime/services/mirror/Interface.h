//===- Interface.h - What the runtime offers to modules ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that the small archives call. Those
// archives may be linked against the shared runtime, so they can use nothing
// else of it. Instrumented code does not call these itself.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_INTERFACE_H
#define BACKSTOP_SERVICES_MIRROR_INTERFACE_H

#include "arch/x86_64/Registers.h"
#include "base/Base.h"

#include <pthread.h>
#include <threads.h>

/// Sets the process and the calling thread up. Idempotent. \p Envp is as for
/// initCommon().
BACKSTOP_EXPORT void __backstop_shadowstack_start(char **Envp);

/// Says that code without thread checks lies at \p Code, after start-up.
BACKSTOP_EXPORT void __backstop_shadowstack_note_unchecked(const void *Code);

/// Sets the calling thread up, or returns false if there is no mirror yet. If
/// \p MayStart, it makes the mirror as soon as libc can be used. Otherwise it
/// needs no relocation.
BACKSTOP_EXPORT bool __backstop_shadowstack_enter_v1(bool MayStart);

namespace backstop {
/// What a module's stubs need of the traditional layout.
struct TraditionalSecrets {
  uintptr_t Key, LooseRoot;
};

struct TraditionalRuntime {
  /// Sets the process up. Idempotent.
  const TraditionalSecrets *(*Start)(char **Envp);
  /// The slow paths of the stubs.
  void (*Serve)(SavedRegisters &Registers);
  void (*NoteStack)(uintptr_t Start, uintptr_t End, bool IsConcurrent);
};
} // namespace backstop

/// Data, so that a module is bound to the copy of the runtime whose
/// thread-local state it uses, even under -Bsymbolic-functions.
BACKSTOP_EXPORT backstop::TraditionalRuntime const
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is constant.
    __backstop_shadowstack_traditional_v1;

namespace backstop {
/// The definitions that a dynamic executable's interposers hide.
struct Successors {
  void *PthreadCreate, *ThrdCreate;
};
} // namespace backstop

/// Keeps \p Found in the runtime's read-only page. Call once, after start-up.
BACKSTOP_EXPORT void
__backstop_shadowstack_set_successors(backstop::Successors Found);

/// Null pointers until they are set.
BACKSTOP_EXPORT backstop::Successors __backstop_shadowstack_successors();

// Each of these calls \p Next, so that the new thread is set up before it runs
// \p Routine.
BACKSTOP_EXPORT int __backstop_shadowstack_pthread_create(
    decltype(pthread_create) *Next, pthread_t *Thread,
    const pthread_attr_t *Attributes, void *(*Routine)(void *), void *Argument);
BACKSTOP_EXPORT int
__backstop_shadowstack_thrd_create(decltype(thrd_create) *Next, thrd_t *Thread,
                                   thrd_start_t Routine, void *Argument);

// These stand in for system calls, and fail as os/Error.h says.
BACKSTOP_EXPORT long __backstop_shadowstack_mlockall(int Flags);
BACKSTOP_EXPORT long __backstop_shadowstack_arch_prctl(int Code,
                                                       uintptr_t Address);
BACKSTOP_EXPORT long __backstop_shadowstack_prlimit(pid_t Pid, int Resource,
                                                    const void *New, void *Old);

#endif // BACKSTOP_SERVICES_MIRROR_INTERFACE_H
