//===- Kernel.h - What protected code expects of a kernel -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernel code has no runtime library, no global offset table and no red zone,
// and %gs belongs to the kernel. So each mechanism has a form of its own there,
// and the kernel supplies what this file lists.
//
// kernel/ has another licence, and so repeats these facts in its own headers.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_KERNEL_H
#define BACKSTOP_ABI_KERNEL_H

#include <stdint.h>

namespace backstop::kernel {

/// Linux allows no instrumentation in these sections. Its macros `noinstr` and
/// `__cpuidle` put functions there.
inline constexpr const char *UninstrumentedSections[] = {".noinstr.text",
                                                         ".cpuidle.text"};

// The shadow stack. The kernel maps a shadow at a fixed distance above each of
// its stacks. A failed check runs `ud1 (%rsp), %REG`, where REG holds the
// expected address and the word at rsp is the one that was found.

/// This leaves room for a stack of 16 KiB and a guard page.
constexpr int64_t ShadowDistance = 0x5000;

/// The driver has Clang give this attribute to each function that it compiles
/// with -fsanitize=shadow-call-stack. Such a function lacks LLVM's attribute
/// `shadowcallstack` only if its source opts out, as Linux's `__noscs` does.
inline constexpr char HonoursNoSCSAttr[] = "backstop-honours-noscs";

// Range checks. Code lies above nearly all data, between gaps as RangeChecks.h
// has them, and not in the last gap's worth of addresses. The kernel checks the
// reads of its assembly itself, and so those of memcpy.

/// The start of the lowest gap. A read at or above it takes the slow path.
inline constexpr char CodeStart[] = "__backstop_code_start";
/// The slow path. It takes the address in r10, and returns only if that is at
/// least half a gap from all code. It changes nothing but r10 and the flags.
inline constexpr char CheckRead[] = "__backstop_check_read";

/// A task may move to another processor between a check and its read. So an
/// offset from %gs is compared with this signed word. No smaller offset may
/// lead to a gap from any processor's base.
inline constexpr char PerCPULimit[] = "__backstop_percpu_limit";
/// The slow path for an offset from %gs.
inline constexpr char CheckPerCPURead[] = "__backstop_check_percpu_read";

// Encrypted return addresses. A function runs `xorq $KEY, (%rsp)` on entry and
// before each exit, and `xorq $KEY, %r11` to read its own return address. KEY
// is negative, so it covers the 31 bits in which addresses of kernel code can
// differ, and an encrypted address is positive.

/// The key in the file. The kernel replaces it in those two instructions.
constexpr int32_t BlankKey = int32_t(0x8bac5709);

// Decoys. A caller passes its decoy in rax, because retpolines take r11 and
// kCFI r10. A tripwire is `ud1 (%rax), %rax`.

/// Holds a ReturnEntry for each function whose return address is not plain or
/// not in the usual slot, in no order.
inline constexpr char ReturnsSection[] = "__backstop_returns";

struct ReturnEntry {
  /// The distance from this field to the function.
  int32_t Function;
  uint32_t Size;
  /// BlankKey, or 0 if the function keeps a decoy in the usual slot and its
  /// return address in the word below.
  int32_t Key;
};

} // namespace backstop::kernel

#endif // BACKSTOP_ABI_KERNEL_H
