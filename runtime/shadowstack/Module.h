//===- Module.h - What each module has for itself ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shared by the members of libbackstop-module.a. All of it is hidden.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_MODULE_H
#define BACKSTOP_SHADOWSTACK_MODULE_H

#include "shadowstack/Interface.h"

namespace backstop {

/// Starts the runtime. \p Envp is as for initCommon().
void startModule(char **Envp);

} // namespace backstop

#endif // BACKSTOP_SHADOWSTACK_MODULE_H
