//===- Sanitizers.h - What sanitizers and programs define -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Weak references, each of them null unless something else defines it.
//
// A sanitizer's runtime defines the public setters itself and has no public
// way to read back what was set. So when one is linked into the same module,
// we write and die through three of its internal functions. A release that
// renames them leaves these null, which loses the hooks but nothing else.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SANITIZERS_H
#define BACKSTOP_CORE_SANITIZERS_H

// Even for the internal ones: gold makes a hidden weak reference non-null.
#pragma GCC visibility push(default)
extern "C" {
__attribute__((weak)) void __sanitizer_on_print(const char *Text);
__attribute__((weak)) void __sanitizer_report_error_summary(const char *Text);
__attribute__((weak)) void __tsan_init();
__attribute__((weak)) void __msan_init();
// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((weak)) int LLVMFuzzerRunDriver(...);
}

namespace __sanitizer {
// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) void RawWrite(const char *Text);
__attribute__((weak)) bool AddDieCallback(void (*Callback)());
__attribute__((weak)) void Die();
// NOLINTEND(readability-identifier-naming)
} // namespace __sanitizer
#pragma GCC visibility pop

#endif // BACKSTOP_CORE_SANITIZERS_H
