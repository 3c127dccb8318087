//===- InterposeDynamic.cpp - Thread creation in dynamic programs ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Defines pthread_create and thrd_create ahead of libc's. They are weak: if the
// program has its own, threads are still protected, but keep their shadow.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "services/mirror/Module.h"

#include <dlfcn.h>

using namespace backstop;

/// A sanitizer's interceptor, such as SafeStack's, if one is linked in.
extern "C" __attribute__((
    weak)) decltype(pthread_create) ___interceptor_pthread_create;

/// The look-up is done ahead of time because dlsym takes the loader's lock,
/// which a constructor that waits for threads would be holding.
BACKSTOP_START_UP_STEP(Threads, findThreadSuccessors) {
  __backstop_mirror_start_by_default_v1(Envp);
  __backstop_mirror_set_successors_v1(
      {dlsym(RTLD_NEXT, "pthread_create"), dlsym(RTLD_NEXT, "thrd_create")});
}

template <typename Function>
static Function *successor(void *Found, const char *Name) {
  return reinterpret_cast<Function *>(Found ? Found : dlsym(RTLD_NEXT, Name));
}

/// compiler-rt's pthread_create is weak too, and jumps to this name so that
/// another tool can step in. Both run whichever of the two the linker picks.
BACKSTOP_EXPORT int __interceptor_pthread_create(
    pthread_t *Thread, const pthread_attr_t *Attributes,
    void *(*Routine)(void *), void *Argument) noexcept {
  Successors Next = __backstop_mirror_successors_v1();
  auto *Create = &___interceptor_pthread_create
                     ? &___interceptor_pthread_create
                     : successor<decltype(pthread_create)>(Next.PthreadCreate,
                                                           "pthread_create");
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
  Successors Next = __backstop_mirror_successors_v1();
  return __backstop_mirror_thrd_create_v1(
      successor<decltype(thrd_create)>(Next.ThrdCreate, "thrd_create"), Thread,
      Routine, Argument);
}
