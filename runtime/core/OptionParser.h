//===- OptionParser.h - The syntax of run-time options ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads options as the sanitizers do: name=value items between colons, commas
// or white space, where a later item overrides an earlier one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_OPTIONPARSER_H
#define BACKSTOP_CORE_OPTIONPARSER_H

#include "core/Settings.h"

namespace backstop {

void setDefaultOptions(Settings &State);

/// Bad syntax or a bad value is fatal, and an unknown name gets a warning.
/// Messages name \p Source.
void parseOptions(Settings &State, const char *Text, const char *Source);

/// Lists the options with their current values.
void printOptions();

} // namespace backstop

#endif // BACKSTOP_CORE_OPTIONPARSER_H
