//===- ThreadsStatic.cpp - The threads of a static program ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This completes StandInsStatic.cpp. The driver leaves it out if there is a
// mirror, which wraps the same function and runs hooks.
//
//===----------------------------------------------------------------------===//

#include "services/heap/StandIns.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
decltype(pthread_create) __real_pthread_create;

__attribute__((weak)) int
__wrap_pthread_create(pthread_t *Thread, const pthread_attr_t *Attributes,
                      void *(*Routine)(void *), void *Argument) {
  return backstop::heap::createThread(__real_pthread_create, Thread, Attributes,
                                      Routine, Argument);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
