//===- Entries.h - The slow paths of the traditional layout -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the rest of the runtime may ask about a thread's saved addresses.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_TRADITIONAL_ENTRIES_H
#define BACKSTOP_SHADOWSTACK_TRADITIONAL_ENTRIES_H

#include "common/Base.h"

namespace backstop::traditional {

/// The saved copy of the return address at \p Position, or zero.
uintptr_t findSaved(uintptr_t Position);

} // namespace backstop::traditional

#endif // BACKSTOP_SHADOWSTACK_TRADITIONAL_ENTRIES_H
