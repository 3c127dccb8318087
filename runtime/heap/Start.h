//===- Start.h - Start-up of the heap layer ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HEAP_START_H
#define BACKSTOP_HEAP_START_H

namespace backstop::heap {

/// Reads the options, however early the program has called the allocator.
void readOptions();

/// Starts the allocator. \p Envp is as for initCommon().
void startLayer(char **Envp);

} // namespace backstop::heap

#endif // BACKSTOP_HEAP_START_H
