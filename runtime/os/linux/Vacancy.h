//===- Vacancy.h - Taking addresses that are free ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Mappings at a chosen address that never replace another, on any kernel.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_VACANCY_H
#define BACKSTOP_OS_LINUX_VACANCY_H

#include "base/Base.h"

namespace backstop {

/// Maps \p Size inaccessible bytes at \p Start, with \p Flags added to mmap's.
/// Returns 0 or an error, which is -EEXIST if something is in the way.
long reserveAt(uintptr_t Start, size_t Size, int Flags = 0);

/// Whether nothing is mapped there, even if a limit forbids mapping that much.
bool isVacant(uintptr_t Start, size_t Size);

} // namespace backstop

#endif // BACKSTOP_OS_LINUX_VACANCY_H
