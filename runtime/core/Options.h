//===- Options.h - Run-time options and start-up ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The values of Options.def, and the start-up of the common layer that reads
// and seals them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_OPTIONS_H
#define BACKSTOP_CORE_OPTIONS_H

#include "base/Base.h"

namespace backstop {

struct Options {
  using Bool = bool;
  using Int = int;
  using String = const char *;
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help) Type Member;
#include "core/Options.def"
#undef BACKSTOP_OPTION
};

/// Reads the options and seals them; later calls do nothing. \p Envp is the
/// third argument of a .preinit_array or .init_array function, or null to use
/// `environ`. This calls __backstop_default_options(), which may be protected
/// code: a call that comes back in from there returns at once.
void initCommon(char **Envp);

/// Whether initCommon() has begun and not yet finished.
bool isReadingOptions();

/// All zero before initCommon(). Afterwards no string is null.
const Options &options();

/// Whether the process gained privileges when it started (AT_SECURE).
bool isSecureExecution();

} // namespace backstop

#endif // BACKSTOP_CORE_OPTIONS_H
