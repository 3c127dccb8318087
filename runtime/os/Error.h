//===- Error.h - How a call to the operating system fails -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions in namespace os go straight to the kernel, without libc. They
// leave errno alone, are no cancellation points, cannot be interposed and are
// safe in a signal handler. One that returns `long` returns a negated error
// number, such as -ENOMEM, when it fails.
//
// Those that are declared BACKSTOP_INLINE need nothing else of the runtime.
// They also work in libbackstop-module.a and before relocation.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_ERROR_H
#define BACKSTOP_OS_ERROR_H

#include "base/Base.h"

#include <errno.h>

namespace backstop {

/// Whether \p Result is an error, as opposed to a count or an address.
constexpr bool failed(long Result) { return Result < 0 && Result >= -4095; }

/// Describes the error in a failed \p Result, as strerror would.
const char *describeError(long Result);

/// Reports \p Result as a function of libc would.
inline long setErrno(long Result) {
  if (!failed(Result))
    return Result;
  // A library's ifunc resolver can call an executable that is not relocated.
  if (ifRelocated(&__errno_location))
    errno = int(-Result);
  return -1;
}

} // namespace backstop

#endif // BACKSTOP_OS_ERROR_H
