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
#include <signal.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <threads.h>
#include <time.h>

/// Sets the process and the calling thread up. Idempotent. \p Envp is as for
/// initCommon().
BACKSTOP_EXPORT void __backstop_mirror_start_v2(char **Envp);

/// Starts the mirror for the sake of an executable's libraries, unless the
/// executable has started without it.
BACKSTOP_EXPORT void __backstop_mirror_start_by_default_v2(char **Envp);

/// Stops the process unless %gs can lead to the mirror. Call it after start-up.
BACKSTOP_EXPORT void __backstop_mirror_require_segment_v1();

/// Says that code without window checks lies at \p Code, after start-up.
BACKSTOP_EXPORT void __backstop_mirror_note_unchecked_v1(const void *Code);

/// Sets the calling thread up, and returns the offset of its ThreadWords, or
/// zero if the runtime has not started. If \p MayStart, it starts as soon as
/// libc can be used. Otherwise it needs no relocation.
BACKSTOP_EXPORT intptr_t __backstop_mirror_enter_v2(bool MayStart);

/// Gives the base to the threads that are older than the mirror.
BACKSTOP_EXPORT void __backstop_mirror_reach_older_threads_v1();

/// Does that for the threads that it does not set back, and has the others get
/// the base by a fault. Call it when a module starts.
BACKSTOP_EXPORT void __backstop_mirror_expect_fibres_v1();

/// Called on a stack of unknown size. It uses no vector register, and little of
/// that stack.
BACKSTOP_EXPORT void __backstop_mirror_expect_deep_stacks_v1();

/// Reports that \p Error leaves the stack at \p Address without slots.
BACKSTOP_EXPORT __attribute__((noreturn)) void
__backstop_mirror_fail_v1(long Error, uintptr_t Address);

/// Call this when the program gives up. Nothing sees glibc's malloc fail under
/// a limit that was set behind the runtime's back, so this warns if it may
/// have.
BACKSTOP_EXPORT void __backstop_mirror_explain_starvation_v1();

namespace backstop {
using MaskFunction = int(int, const sigset_t *, sigset_t *);
using NumberedFunction = long(long, long, long, long, long, long, long);
/// abort takes none of these arguments.
using FailureFunction = void(const char *, const char *, unsigned,
                             const char *);

/// The definitions that a dynamic executable's interposers hide.
struct Successors {
  decltype(pthread_create) *PthreadCreate;
  decltype(thrd_create) *ThrdCreate;
  decltype(timer_create) *TimerCreate;
  decltype(mmap) *Mmap;
  decltype(mremap) *Mremap;
  decltype(munmap) *Munmap;
  decltype(shmat) *Shmat;
  MaskFunction *Sigprocmask, *PthreadSigmask;
  NumberedFunction *Syscall;
  FailureFunction *Abort, *AssertFail;
};
} // namespace backstop

/// Keeps \p Found in the runtime's read-only page. Call once, after start-up.
BACKSTOP_EXPORT void
__backstop_mirror_set_successors_v3(const backstop::Successors &Found);

/// Its members are null until the successors have been set.
BACKSTOP_EXPORT const backstop::Successors *__backstop_mirror_successors_v3();

/// Changes the signal mask by way of \p Next, but leaves the faults that give
/// slots unblocked.
BACKSTOP_EXPORT int
__backstop_mirror_change_mask_v1(backstop::MaskFunction *Next, int How,
                                 const sigset_t *New, sigset_t *Old);

/// Prepares \p Mask for libc or the kernel to install, if it blocks SIGSEGV.
BACKSTOP_EXPORT void __backstop_mirror_disguise_mask_v1(sigset_t &Mask);

/// Stands in for libc's syscall, for the calls that os::concernsFaults() names.
/// \p Next may be null.
BACKSTOP_EXPORT long
__backstop_mirror_fault_call_v1(backstop::NumberedFunction *Next, long Number,
                                long A, long B, long C, long D, long E);

/// Called before the program unmaps \p Size bytes at \p Start.
BACKSTOP_EXPORT void __backstop_mirror_note_unmapping_v1(uintptr_t Start,
                                                         size_t Size);

// Each of these calls \p Next, so that the new thread is set up before it runs
// \p Routine.
BACKSTOP_EXPORT int __backstop_mirror_pthread_create_v1(
    decltype(pthread_create) *Next, pthread_t *Thread,
    const pthread_attr_t *Attributes, void *(*Routine)(void *), void *Argument);
BACKSTOP_EXPORT int
__backstop_mirror_thrd_create_v1(decltype(thrd_create) *Next, thrd_t *Thread,
                                 thrd_start_t Routine, void *Argument);

/// Stands in for the system call, and fails as os/Error.h says.
BACKSTOP_EXPORT long __backstop_mirror_arch_prctl_v1(int Code,
                                                     uintptr_t Address);

#endif // BACKSTOP_SERVICES_MIRROR_MIRROREXPORTS_H
