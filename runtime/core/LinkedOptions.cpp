//===- LinkedOptions.cpp - The run-time options that a flag stands for ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is compiled once for each such flag, into an object that the driver
// links.
//
//===----------------------------------------------------------------------===//

#include "core/Settings.h"

BACKSTOP_EXPORT const char __backstop_linked_options_v1[] =
    BACKSTOP_LINKED_OPTIONS;
