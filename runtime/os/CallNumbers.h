//===- CallNumbers.h - The calls that a program makes by number -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognises the numbers that a program passes to libc's syscall().
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_CALLNUMBERS_H
#define BACKSTOP_OS_CALLNUMBERS_H

#include "os/linux/Syscall.h"

/// The symbol of that function, for a stand-in with another prototype.
#define BACKSTOP_CALL_BY_NUMBER "syscall"

namespace backstop::os {

/// The calls that the runtime needs to see. Each takes the arguments of the
/// function of libc's that it is named after.
enum class Call : long {
  Mmap = SYS_mmap,
  Mremap = SYS_mremap,
  Shmat = SYS_shmat,
  Setrlimit = SYS_setrlimit,
  Prlimit = SYS_prlimit64,
  Mlockall = SYS_mlockall,
  Sigaction = SYS_rt_sigaction,
  Sigaltstack = SYS_sigaltstack,
};

/// Makes a call with the program's own arguments, which may be invalid.
BACKSTOP_INLINE long callAsAsked(long Number, long A, long B, long C, long D,
                                 long E = 0, long F = 0) {
  return sys(Number, A, B, C, D, E, F);
}

} // namespace backstop::os

#endif // BACKSTOP_OS_CALLNUMBERS_H
