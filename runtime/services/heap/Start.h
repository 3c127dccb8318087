//===- Start.h - Start-up of the heap layer ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_START_H
#define BACKSTOP_SERVICES_HEAP_START_H

#include "base/Base.h"

namespace backstop::heap {

/// Reads the options, however early the program has called the allocator.
/// Must come before its first mapping. Returns false if the call comes from
/// __backstop_default_options(), so that they are not known yet.
bool readOptions();

/// Stops the program unless option \p Name has a \p Value within the bounds.
size_t optionInRange(const char *Name, int Value, int Least, int Most);

/// Names the module whose malloc comes before Backstop's, or returns null.
const char *findRivalMalloc();

/// Starts the allocator. \p Envp is as for initCommon().
void startLayer(char **Envp);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_START_H
