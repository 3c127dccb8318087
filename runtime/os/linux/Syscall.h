//===- Syscall.h - Raw system calls -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the OS layer makes system calls by number. The rest of the runtime uses
// the functions of os/*.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_SYSCALL_H
#define BACKSTOP_OS_LINUX_SYSCALL_H

#include "arch/x86_64/Syscall.h"
#include "os/Error.h"

#include <sys/syscall.h>

namespace backstop {

/// Makes system call \p Number, as in sys(SYS_close, Fd). A failure returns
/// the negated error number.
template <typename... Types>
BACKSTOP_INLINE long sys(long Number, Types... Values) {
  static_assert(sizeof...(Types) <= 6,
                "system calls take at most six arguments");
  const long Args[6] = {(long)Values...};
  return arch::systemCall<sizeof...(Types)>(Number, Args);
}

} // namespace backstop

#endif // BACKSTOP_OS_LINUX_SYSCALL_H
