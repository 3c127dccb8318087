//===- KeyRights.h - A thread's rights to protection keys -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The PKRU register has two bits for each key, which deny access and writes.
// Reading or writing it faults unless the machine has keys.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_KEYRIGHTS_H
#define BACKSTOP_ARCH_X86_64_KEYRIGHTS_H

#include "base/Base.h"

#include <cpuid.h>

namespace backstop {

/// Whether the processor has protection keys and the kernel has enabled them.
/// This runs cpuid, which is slow in a virtual machine.
inline bool machineHasKeys() {
  unsigned Eax, Ebx, Ecx, Edx;
  return __get_cpuid_count(7, 0, &Eax, &Ebx, &Ecx, &Edx) && Ecx & bit_OSPKE;
}

// These return the bits of PKRU that deny access to a key's pages, and those
// that deny both access and writes.
constexpr uint32_t denyAccess(int Key) { return 1U << 2 * Key; }
constexpr uint32_t denyAll(int Key) { return 3U << 2 * Key; }

inline uint32_t keyRights() {
  uint32_t Rights;
  asm volatile("rdpkru" : "=a"(Rights) : "c"(0) : "rdx");
  return Rights;
}

inline void setKeyRights(uint32_t Rights) {
  asm volatile("wrpkru" : : "a"(Rights), "c"(0), "d"(0) : "memory");
}

/// While one of these lives, the calling thread can read code and other memory
/// that a protection key hides.
class AllKeysOpen {
public:
  explicit AllKeysOpen(bool HasKeys = machineHasKeys())
      : Rights(HasKeys ? keyRights() : 0) {
    if (Rights)
      setKeyRights(0);
  }
  ~AllKeysOpen() {
    if (Rights)
      setKeyRights(Rights);
  }

private:
  const uint32_t Rights;
};

} // namespace backstop

#endif // BACKSTOP_ARCH_X86_64_KEYRIGHTS_H
