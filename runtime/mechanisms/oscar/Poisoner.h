//===- Poisoner.h - A substitute for guard markers --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Poison (os/Poison.h) costs no mapping, like a marker, and older kernels have
// it. But it keeps a descriptor open, so it is used only once
// mappings are scarce. The program may close that descriptor at any time, and
// another is then opened.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_POISONER_H
#define BACKSTOP_MECHANISMS_OSCAR_POISONER_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Makes pages of \p Parent fault, or returns false. They are accessible for a
/// moment, so their memory must not have been reused.
bool poisonPages(const View &Parent, uintptr_t Start, uintptr_t End);

/// In a child, gives up the descriptor, which would act on the parent.
void dropInheritedPoisoner();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_POISONER_H
