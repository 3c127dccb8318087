//===- StubFrame.h - The frame of the runtime's stubs -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Compiled code calls a stub while any register may be live. The stub builds
// this frame, which C++ code sees as SavedRegisters:
//
//     rbp + BACKSTOP_STUB_CALLER_SP   the caller's rsp before its call
//                                     the return address
//                                     BACKSTOP_STUB_RED_ZONE bytes, left alone
//     rbp + 8                         the stub's argument
//     rbp                             the caller's rbp
//     rbp - BACKSTOP_STUB_SAVED_SIZE  the other registers that a call may
//     change
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_STUBFRAME_H
#define BACKSTOP_ABI_STUBFRAME_H

// NOLINTBEGIN(modernize-macro-to-enum)

/// A function may use this many bytes below rsp, by the System V ABI.
#define BACKSTOP_RED_ZONE 128

/// This much of the red zone lies below a stub's return address.
#define BACKSTOP_STUB_RED_ZONE (BACKSTOP_RED_ZONE - 8)

/// A stub pushes this many registers after rbp.
#define BACKSTOP_STUB_SAVED_REGISTERS 10
#define BACKSTOP_STUB_SAVED_SIZE (8 * BACKSTOP_STUB_SAVED_REGISTERS)

#define BACKSTOP_STUB_CALLER_SP (BACKSTOP_RED_ZONE + 16)

// NOLINTEND(modernize-macro-to-enum)

#endif // BACKSTOP_ABI_STUBFRAME_H
