//===- Module.h - The parallel layout's start-up in a module ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H

#include "services/mirror/Module.h"

#pragma GCC visibility push(hidden)
namespace backstop::shadowstack {

/// Starts the parallel layout. \p Envp is as for initCommon().
void startModule(char **Envp);

} // namespace backstop::shadowstack
#pragma GCC visibility pop

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_MODULE_H
