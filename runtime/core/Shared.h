//===- Shared.h - One copy of the shared state ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable links only the parts of the runtime that it uses. A library
// with another mechanism finds that mechanism in libbackstop-rt.so, so both
// hold a copy of the shared layers' code, but the process must have only one
// copy of their state.
//
// The shared layers therefore touch their state only in exported functions,
// which the loader binds to the first copy. All their other functions are
// stateless, and any copy of those will do.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SHARED_H
#define BACKSTOP_CORE_SHARED_H

/// Follows the declaration of a function that touches shared state. Raise the
/// version if the function, or a type that it passes, changes: a copy of the
/// runtime that has another version then keeps its own state.
#define BACKSTOP_SHARED(Name)                                                  \
  asm("__backstop_" #Name "_v1") __attribute__((visibility("default")))

#endif // BACKSTOP_CORE_SHARED_H
