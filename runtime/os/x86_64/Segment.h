//===- Segment.h - The %gs base, by way of the kernel -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// os/Error.h says how these functions fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_X86_64_SEGMENT_H
#define BACKSTOP_OS_X86_64_SEGMENT_H

#include "os/linux/Syscall.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>

namespace backstop::os {

BACKSTOP_INLINE long archPrctl(int Code, uintptr_t Argument) {
  return sys(SYS_arch_prctl, Code, Argument);
}

/// Whether archPrctl() would change the %gs base if it were given \p Code.
constexpr bool setsGsBase(int Code) { return Code == ARCH_SET_GS; }

BACKSTOP_INLINE long setGsBase(uintptr_t Base) {
  return archPrctl(ARCH_SET_GS, Base);
}

BACKSTOP_INLINE long setThreadPointer(uintptr_t Pointer) {
  return archPrctl(ARCH_SET_FS, Pointer);
}

/// The base may be a secret, so the caller provides, and can wipe, the memory
/// that the kernel writes it to.
BACKSTOP_INLINE long getGsBase(volatile uintptr_t &Base) {
  return archPrctl(ARCH_GET_GS, uintptr_t(&Base));
}

/// Whether the kernel lets user code run rdgsbase and wrgsbase. This calls
/// libc.
inline bool allowsSegmentInstructions() {
  return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

} // namespace backstop::os

#endif // BACKSTOP_OS_X86_64_SEGMENT_H
