//===- Syscall.h - The system-call instruction ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_SYSCALL_H
#define BACKSTOP_ARCH_X86_64_SYSCALL_H

#include "base/Base.h"

namespace backstop::arch {

/// Enters the kernel with the first \p Count of \p Args, and returns its
/// result.
template <size_t Count>
BACKSTOP_INLINE long systemCall(long Number, const long (&Args)[6]) {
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

/// Makes a system call of two arguments while the stack pointer is \p Sp.
/// Nothing is written there, provided that all signals are blocked.
BACKSTOP_INLINE long systemCallWithSp(uintptr_t Sp, long Number, long First,
                                      long Second) {
  long Result;
  asm volatile("xchg %[Sp], %%rsp; syscall; xchg %[Sp], %%rsp"
               : "=a"(Result), [Sp] "+r"(Sp)
               : "a"(Number), "D"(First), "S"(Second)
               : "rcx", "r11", "memory");
  return Result;
}

/// Returns zero to the address at \p Sp, as libc's syscall does in a child that
/// has a new stack. It takes that function's place by a tail call.
[[maybe_unused]] __attribute__((naked)) static long
returnOnStack([[maybe_unused]] long Sp, long, long, long, long, long, long) {
  asm("mov %rdi, %rsp; xor %eax, %eax; ret");
}

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_SYSCALL_H
