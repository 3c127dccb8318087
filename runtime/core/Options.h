//===- Options.h - Run-time options and start-up ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The values of every Options.def, and the function that reads and seals them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_OPTIONS_H
#define BACKSTOP_CORE_OPTIONS_H

#include "base/Base.h"
#include "core/Shared.h"

namespace backstop {

struct Options {
  using Bool = bool;
  using Int = int;
  using String = const char *;
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help) Type Member;
#include "AllOptions.def"
#undef BACKSTOP_OPTION
};

/// Reads the options and seals them; later calls do nothing. \p Envp is the
/// third argument of a .preinit_array or .init_array function, or null to use
/// `environ`. This calls __backstop_default_options(), which may be protected
/// code: a call that comes back in from there returns at once.
void initCommon(char **Envp) BACKSTOP_SHARED(start);

/// Whether initCommon() has begun and not yet finished.
bool isReadingOptions();

/// The values are all zero before initCommon(). Afterwards no string is null.
const Options &options();

/// Whether the process gained privileges when it started (AT_SECURE).
bool isSecureExecution();

/// Whether the program has set a handler for violations.
bool hasViolationHandler();

/// The address of the kernel's vDSO, or zero. It is valid after initCommon().
uintptr_t vdsoAddress();

} // namespace backstop

#endif // BACKSTOP_CORE_OPTIONS_H
