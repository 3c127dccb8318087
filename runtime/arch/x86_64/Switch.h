//===- Switch.h - Running code on another stack -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_SWITCH_H
#define BACKSTOP_ARCH_X86_64_SWITCH_H

/// Calls \p Body with \p Argument on another stack, and keeps the x87 and
/// vector registers.
extern "C" void __backstop_run_on_stack(void *Argument, void (*Body)(void *),
                                        void *StackTop);

#endif // BACKSTOP_ARCH_X86_64_SWITCH_H
