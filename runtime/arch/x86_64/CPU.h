//===- CPU.h - Address widths and single instructions -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_CPU_H
#define BACKSTOP_ARCH_X86_64_CPU_H

#include "base/Base.h"

namespace backstop::arch {

/// Addresses in user space have this many bits. The kernel hands out higher
/// ones only to a program that asks for them, on a machine with five-level
/// paging.
constexpr unsigned AddressBits = 47;
constexpr uintptr_t AddressSpaceSize = uintptr_t(1) << AddressBits;

/// Tells the processor that the caller is waiting in a loop.
BACKSTOP_INLINE void spinHint() { __builtin_ia32_pause(); }

BACKSTOP_INLINE uint64_t cycleCount() { return __builtin_ia32_rdtsc(); }

/// Makes a client request of Valgrind, and returns zero if that is not there. A
/// processor finds that the rotations add up to nothing, while Valgrind takes
/// them as the sign to answer in rdx.
BACKSTOP_INLINE uintptr_t askValgrind(uintptr_t Code, uintptr_t First = 0,
                                      uintptr_t Second = 0) {
  volatile uintptr_t Request[6];
  Request[0] = Code;
  Request[1] = First;
  Request[2] = Second;
  uintptr_t Answer = 0;
  asm volatile(".irp bits, 3, 13, 61, 51\n"
               "rolq $\\bits, %%rdi\n"
               ".endr\n"
               "xchgq %%rbx, %%rbx"
               : "+d"(Answer)
               : "a"(Request)
               : "cc", "memory");
  return Answer;
}

BACKSTOP_INLINE bool runsOnValgrind() { return askValgrind(0x1001); }

/// Returns the thread pointer, which is the address of libc's record of the
/// calling thread.
BACKSTOP_INLINE uintptr_t threadPointer() {
  uintptr_t Self;
  asm("mov %%fs:0, %0" : "=r"(Self));
  return Self;
}

// These two fault unless os::allowsSegmentInstructions() holds.
BACKSTOP_INLINE uintptr_t readGsBase() {
  uintptr_t Base;
  asm volatile("rdgsbase %0" : "=r"(Base));
  return Base;
}
BACKSTOP_INLINE void writeGsBase(uintptr_t Base) {
  asm volatile("wrgsbase %0" : : "r"(Base) : "memory");
}

BACKSTOP_INLINE uintptr_t loadFromGs(uintptr_t Offset) {
  uintptr_t Value;
  asm volatile("mov %%gs:(%1), %0" : "=r"(Value) : "r"(Offset));
  return Value;
}

/// Faults a page in as a write does, but changes nothing that another thread
/// writes meanwhile. A compiler would drop the write.
BACKSTOP_INLINE void touchByte(uintptr_t Address) {
  asm volatile("lock orb $0, (%0)" : : "r"(Address) : "cc", "memory");
}

/// Zeroes \p Size bytes, and the general registers that a call may leave values
/// in.
BACKSTOP_INLINE void wipeMemoryAndRegisters(void *Start, size_t Size) {
  asm volatile("xor %%eax, %%eax\n"
               "rep stosb\n"
               ".irp reg, edx, esi, r8d, r9d, r10d, r11d\n"
               "xor %%\\reg, %%\\reg\n"
               ".endr"
               : "+D"(Start), "+c"(Size)
               :
               : "rax", "rdx", "rsi", "r8", "r9", "r10", "r11", "memory");
}

/// Rotates by the lowest six bits of \p Count. A compiler does not always see
/// that the others need no masking.
BACKSTOP_INLINE uint64_t rotateRight(uint64_t Value, uint32_t Count) {
  asm("ror %%cl, %0" : "+r"(Value) : "c"(Count) : "cc");
  return Value;
}

/// Unless bit 7 of \p Bits is set, replaces \p Address and \p Value with those
/// of \p Other. It never branches, which a compiler would do if a load depends
/// on the result.
BACKSTOP_INLINE void replaceUnlessBit7(uint32_t Bits, uint64_t &Address,
                                       uint64_t &Value, const uint64_t &Other) {
  asm("test %b2, %b2; cmovns %3, %0; cmovns %4, %1"
      : "+&r"(Address), "+r"(Value)
      : "r"(Bits), "r"(&Other), "m"(Other)
      : "cc");
}

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_CPU_H
