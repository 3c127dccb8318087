//===- Malloc.h - glibc's second names for malloc and its kin ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Programs that wrap malloc call it as __libc_malloc, so an allocator that
// replaces glibc's must answer to those names too.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_GLIBC_MALLOC_H
#define BACKSTOP_OS_GLIBC_MALLOC_H

#include "base/Base.h"

/// Defines glibc's second name for the function \p Name.
#define BACKSTOP_LIBC_ALIAS(Name)                                              \
  BACKSTOP_EXPORT __attribute__((alias(#Name))) decltype(Name) __libc_##Name

/// Spells that name as a string.
#define BACKSTOP_LIBC_ALIAS_NAME(Name) "__libc_" #Name

#endif // BACKSTOP_OS_GLIBC_MALLOC_H
