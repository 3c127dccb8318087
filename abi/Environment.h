//===- Environment.h - Where compiled code runs -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver works the environment out from Clang's flags, and passes it to the
// plugin as -backstop-environment=. The plugin records it in the IR.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_ENVIRONMENT_H
#define BACKSTOP_ABI_ENVIRONMENT_H

#include <stdint.h>

namespace backstop {

/// Each environment offers less than the one before it.
enum class Environment : uint8_t {
  /// A process with a C library.
  Hosted,
  /// Code built with -ffreestanding, which may end up in a process or not.
  Freestanding,
  /// Code built with -mcmodel=kernel.
  Kernel,
};

constexpr const char *nameOf(Environment Where) {
  constexpr const char *Names[] = {"hosted", "freestanding", "kernel"};
  return Names[static_cast<unsigned>(Where)];
}

/// Whether the runtime library is certain to be there, and its constructors to
/// run. Elsewhere a mechanism does without the runtime if it can.
constexpr bool hasRuntime(Environment Where) {
  return Where == Environment::Hosted;
}

/// Whether a mechanism that cannot do without the runtime may refer to it. A
/// link that then lacks the runtime fails.
constexpr bool canLinkRuntime(Environment Where) {
  return Where != Environment::Kernel;
}

/// Whether the bytes just below the stack pointer survive an interrupt.
constexpr bool hasRedZone(Environment Where) {
  return Where != Environment::Kernel;
}

} // namespace backstop

#endif // BACKSTOP_ABI_ENVIRONMENT_H
