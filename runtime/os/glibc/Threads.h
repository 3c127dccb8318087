//===- Threads.h - libc's lists of threads ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_GLIBC_THREADS_H
#define BACKSTOP_OS_GLIBC_THREADS_H

#include "base/Base.h"

namespace backstop::libc {

/// Calls \p Visit with the ID of each thread that libc knows of. It takes no
/// lock. Returns zero, -EAGAIN if the lists have changed meanwhile, or -ENOSYS
/// if they are not as expected.
long forEachThread(void (*Visit)(unsigned Id, void *Context), void *Context);

template <typename Visitor> long forEachThread(Visitor Visit) {
  return forEachThread(
      [](unsigned Id, void *Context) {
        (*static_cast<Visitor *>(Context))(Id);
      },
      static_cast<void *>(&Visit));
}

} // namespace backstop::libc

#endif // BACKSTOP_OS_GLIBC_THREADS_H
