//===- Syscall.h - Raw system calls -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// System calls that bypass libc: they leave errno alone, are no cancellation
// points, and cannot be interposed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_SYSCALL_H
#define BACKSTOP_OS_LINUX_SYSCALL_H

#include "base/Base.h"

#include <errno.h>
#include <sys/syscall.h>

namespace backstop {

/// Makes system call \p Number, as in sys(SYS_close, Fd). A failure returns
/// the negated error number.
template <typename... Types>
__attribute__((always_inline)) inline long sys(long Number, Types... Values) {
  constexpr size_t Count = sizeof...(Types);
  static_assert(Count <= 6, "system calls take at most six arguments");
  const long Args[6] = {(long)Values...};
  long Result;
  if constexpr (Count <= 3) {
    asm volatile("syscall"
                 : "=a"(Result)
                 : "a"(Number), "D"(Args[0]), "S"(Args[1]), "d"(Args[2])
                 : "rcx", "r11", "memory");
  } else {
    register long R10 asm("r10") = Args[3];
    register long R8 asm("r8") = Args[4];
    register long R9 asm("r9") = Args[5];
    asm volatile("syscall"
                 : "=a"(Result)
                 : "a"(Number), "D"(Args[0]), "S"(Args[1]), "d"(Args[2]),
                   "r"(R10), "r"(R8), "r"(R9)
                 : "rcx", "r11", "memory");
  }
  return Result;
}

/// Whether \p Result of sys() is an error.
constexpr bool failed(long Result) { return Result < 0 && Result >= -4095; }

/// Describes the error in a failed \p Result of sys().
const char *describeError(long Result);

/// Reads until \p Size bytes or the end. Returns the count, or an error.
long readFully(int Fd, void *Buffer, size_t Size);

/// Reads the start of a file as a terminated string. Returns its length, which
/// is less than \p Size, or an error.
long readFile(const char *Path, char *Buffer, size_t Size);

/// A set of signals as the kernel takes it.
using SignalSet = uint64_t;
constexpr SignalSet AllSignals = ~SignalSet(0);
constexpr SignalSet signalBit(int Signal) {
  return SignalSet(1) << (Signal - 1);
}

/// Makes \p Blocked the thread's signal mask, and returns the previous one.
SignalSet setSignalMask(SignalSet Blocked);

} // namespace backstop

#endif // BACKSTOP_OS_LINUX_SYSCALL_H
