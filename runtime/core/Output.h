//===- Output.h - Where messages go -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The destination of reports: a descriptor, a log file, or that of a sanitizer
// in the same program.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_OUTPUT_H
#define BACKSTOP_CORE_OUTPUT_H

#include "core/Settings.h"

namespace backstop {

/// Leaves room for ".PID".
constexpr size_t MaxLogPath = MaxPath - 16;

/// Writes \p Text and shows it to __sanitizer_on_print.
void writeOutput(const char *Text);

/// Hands \p Line to __sanitizer_report_error_summary, or else prints it.
void writeSummary(const char *Line);

/// Gives the log file of this process, if messages go to one.
bool getLogFile(char (&Path)[MaxPath]);

/// Whether to use colour. Under color=auto this makes an ioctl.
bool useColor();

} // namespace backstop

#endif // BACKSTOP_CORE_OUTPUT_H
