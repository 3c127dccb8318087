//===- Wrapper.h - Wrappers for the linker's --wrap -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_WRAPPER_H
#define BACKSTOP_CORE_WRAPPER_H

/// Declares the real function \p Name, and starts the definition of its
/// wrapper. That is weak, in case the program wraps the same name.
#define BACKSTOP_WRAPPER(Result, Name, ...)                                    \
  Result __real_##Name(__VA_ARGS__);                                           \
  __attribute__((weak)) Result __wrap_##Name(__VA_ARGS__)

#endif // BACKSTOP_CORE_WRAPPER_H
