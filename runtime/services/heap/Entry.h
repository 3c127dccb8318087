//===- Entry.h - Defining the functions that programs call ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These macros serve the files that stand in for the C and C++ libraries.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_ENTRY_H
#define BACKSTOP_SERVICES_HEAP_ENTRY_H

#include "base/Base.h"

/// Gives the return address of the function that uses it.
#define BACKSTOP_CALLER reinterpret_cast<uintptr_t>(__builtin_return_address(0))

/// Marks an entry point that yields to the program's own definition.
#define BACKSTOP_EXPORT_WEAK BACKSTOP_EXPORT __attribute__((weak))

#endif // BACKSTOP_SERVICES_HEAP_ENTRY_H
