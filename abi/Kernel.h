//===- Kernel.h - What protected code expects of a kernel -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernel code has no runtime library, and %gs belongs to the kernel. So the
// shadow slot of a return address lies at a fixed distance above it, and the
// kernel maps a shadow at that distance from each of its stacks.
//
// A failed check runs `ud1 (%rsp), %REG`, where REG holds the expected address
// and the word at rsp is the one that was found. The kernel's handler of
// invalid opcodes reports it.
//
// kernel/ has another licence, and so repeats these facts in its own header.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_KERNEL_H
#define BACKSTOP_ABI_KERNEL_H

#include <stdint.h>

namespace backstop::kernel {

/// This leaves room for a stack of 16 KiB and a guard page.
constexpr int64_t ShadowDistance = 0x5000;

/// Linux allows no instrumentation in these sections. Its macros `noinstr` and
/// `__cpuidle` put functions there.
inline constexpr const char *UninstrumentedSections[] = {".noinstr.text",
                                                         ".cpuidle.text"};

/// The driver has Clang give this attribute to each function that it compiles
/// with -fsanitize=shadow-call-stack. Such a function lacks LLVM's attribute
/// `shadowcallstack` only if its source opts out, as Linux's `__noscs` does.
inline constexpr char HonoursNoSCSAttr[] = "backstop-honours-noscs";

} // namespace backstop::kernel

#endif // BACKSTOP_ABI_KERNEL_H
