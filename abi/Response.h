//===- Response.h - What a violation leads to -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each module passes these numbers to the shared runtime, so a change to them
// needs new versions of the symbols that take them. Function records store a
// response as flag bits; see Records.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ABI_RESPONSE_H
#define BACKSTOP_ABI_RESPONSE_H

// NOLINTBEGIN(modernize-macro-to-enum)
#define BACKSTOP_RECOVER 0
#define BACKSTOP_ABORT 1
#define BACKSTOP_TRAP 2
// NOLINTEND(modernize-macro-to-enum)

#ifndef __ASSEMBLER__

namespace backstop {

/// A stricter response compares greater than a more lenient one.
enum class Response : unsigned {
  /// Report the violation, and go on.
  Recover = BACKSTOP_RECOVER,
  /// Report the violation, and end the process.
  Abort = BACKSTOP_ABORT,
  /// End the process without a report.
  Trap = BACKSTOP_TRAP,
};

/// Returns the spelling of \p How in options, attributes and symbols.
constexpr const char *nameOf(Response How) {
  return How == Response::Recover ? "recover"
         : How == Response::Abort ? "abort"
                                  : "trap";
}

} // namespace backstop

#endif // __ASSEMBLER__

#endif // BACKSTOP_ABI_RESPONSE_H
