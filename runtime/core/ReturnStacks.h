//===- ReturnStacks.h - Where return stacks lie -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports have to know whether a stack pointer is one of the split stack's. The
// mirror, which holds those stacks, defines these functions. They are safe in a
// signal handler, on any thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_RETURNSTACKS_H
#define BACKSTOP_CORE_RETURNSTACKS_H

#include "base/Base.h"

namespace backstop {

/// The mirror's origin, or zero unless it holds return stacks.
uintptr_t returnStackOrigin();

/// Whether \p Address lies in a mirror that holds return stacks.
bool isInReturnStacks(uintptr_t Address);

} // namespace backstop

#endif // BACKSTOP_CORE_RETURNSTACKS_H
