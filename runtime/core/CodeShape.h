//===- CodeShape.h - Clues from x86-64 machine code -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognises the few instructions that let the unwinder tell a return address
// from other data. These are heuristics for a report, never a security check.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_CODESHAPE_H
#define BACKSTOP_CORE_CODESHAPE_H

#include "base/Base.h"

namespace backstop {

/// Whether \p Address lies in code, after a call or at the return from a signal
/// handler.
bool isReturnAddress(uintptr_t Address);

/// Whether the call before \p ReturnAddress can have led to \p Function:
/// directly, through one tail call, or because its target is unknown.
bool mayHaveCalled(uintptr_t ReturnAddress, uintptr_t Function);

/// How far the pushes and the subtraction at \p Pc move the stack pointer.
size_t bytesAllocatedAt(uintptr_t Pc);

} // namespace backstop

#endif // BACKSTOP_CORE_CODESHAPE_H
