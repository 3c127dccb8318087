//===- InterposeDynamic.cpp - Thread creation in dynamic programs ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Defines the functions that start threads, ahead of libc's. They are weak: if
// the program has its own, threads are still protected, but keep their shadow.
// Also defines those by which a program gives up.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "services/mirror/Module.h"
#include "services/mirror/Timers.h"

#include <dlfcn.h>

using namespace backstop;

/// A sanitizer's interceptor, such as SafeStack's, if one is linked in.
extern "C" __attribute__((
    weak)) decltype(pthread_create) ___interceptor_pthread_create;

/// Returns \p Found, and first looks \p Name up if that is null.
template <typename Function>
static Function *findNext(Function *&Found, const char *Name) {
  if (!Found)
    Found = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
  return Found;
}

/// Before glibc 2.36, dlsym finds a version that has another timer_t.
static decltype(timer_create) *findTimerCreate() {
  const char *Name = "timer_create";
  void *Found = dlsym(RTLD_NEXT, Name);
  if (Found == dlvsym(RTLD_NEXT, Name, "GLIBC_2.2.5"))
    Found = dlvsym(RTLD_NEXT, Name, "GLIBC_2.34");
  return reinterpret_cast<decltype(timer_create) *>(Found);
}

/// The look-up is done ahead of time because dlsym takes the loader's lock,
/// which a constructor that waits for threads would be holding.
BACKSTOP_START_UP_STEP(Threads, findSuccessors) {
  __backstop_mirror_start_by_default_v2(Envp);
  Successors Found = {};
  findNext(Found.PthreadCreate, "pthread_create");
  findNext(Found.ThrdCreate, "thrd_create");
  Found.TimerCreate = findTimerCreate();
  findNext(Found.Mmap, "mmap");
  findNext(Found.Mremap, "mremap");
  findNext(Found.Munmap, "munmap");
  findNext(Found.Shmat, "shmat");
  findNext(Found.Sigprocmask, "sigprocmask");
  findNext(Found.PthreadSigmask, "pthread_sigmask");
  findNext(Found.Syscall, "syscall");
  findNext(Found.Abort, "abort");
  findNext(Found.AssertFail, "__assert_fail");
  __backstop_mirror_set_successors_v3(Found);
}

/// compiler-rt's pthread_create is weak too, and jumps to this name so that
/// another tool can step in. Both run whichever of the two the linker picks.
BACKSTOP_EXPORT int __interceptor_pthread_create(
    pthread_t *Thread, const pthread_attr_t *Attributes,
    void *(*Routine)(void *), void *Argument) noexcept {
  Successors Next = *__backstop_mirror_successors_v3();
  auto *Create = &___interceptor_pthread_create
                     ? &___interceptor_pthread_create
                     : findNext(Next.PthreadCreate, "pthread_create");
  return __backstop_mirror_pthread_create_v1(Create, Thread, Attributes,
                                             Routine, Argument);
}

BACKSTOP_EXPORT __attribute__((weak)) int
pthread_create(pthread_t *Thread, const pthread_attr_t *Attributes,
               void *(*Routine)(void *), void *Argument) noexcept {
  return __interceptor_pthread_create(Thread, Attributes, Routine, Argument);
}

BACKSTOP_EXPORT __attribute__((weak)) int
thrd_create(thrd_t *Thread, thrd_start_t Routine, void *Argument) {
  Successors Next = *__backstop_mirror_successors_v3();
  return __backstop_mirror_thrd_create_v1(
      findNext(Next.ThrdCreate, "thrd_create"), Thread, Routine, Argument);
}

BACKSTOP_EXPORT __attribute__((weak)) int
timer_create(clockid_t Clock, sigevent *Event, timer_t *Timer) noexcept {
  auto *Next = __backstop_mirror_successors_v3()->TimerCreate;
  return createTimer(Next ? Next : findTimerCreate(), Clock, Event, Timer);
}

/// These two leave by a jump, so that a backtrace does not show them.
#define BACKSTOP_INTERPOSE_FAILURE(Member, Name)                               \
  BACKSTOP_EXPORT                                                              \
  __attribute__((weak)) FailureFunction onFailure##Member asm(Name);           \
  void onFailure##Member(const char *Test, const char *File, unsigned Line,    \
                         const char *Function) {                               \
    __backstop_mirror_explain_starvation_v1();                                 \
    FailureFunction *Next = __backstop_mirror_successors_v3()->Member;         \
    [[clang::musttail]] return findNext(Next, Name)(Test, File, Line,          \
                                                    Function);                 \
  }
BACKSTOP_INTERPOSE_FAILURE(Abort, "abort")
BACKSTOP_INTERPOSE_FAILURE(AssertFail, "__assert_fail")
