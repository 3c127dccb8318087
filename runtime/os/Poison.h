//===- Poison.h - Making pages fault through userfaultfd --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// From Linux 6.6, a page can be poisoned, which splits no mapping. An access
// then raises SIGBUS, and no thread has to serve it. The poison outlasts the
// descriptor, and passes to a child in private memory. Discarding or unmapping
// the page removes it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_POISON_H
#define BACKSTOP_OS_POISON_H

#include "os/Error.h"

namespace backstop::os {

/// Returns a descriptor for poisoning the calling process's pages. It is closed
/// on exec, and has a high number if the limit on descriptors allows one.
long openPoisoner();

/// Whether \p Fd is still such a descriptor. \p Page is any page's address.
bool isPoisoner(int Fd, uintptr_t Page);

/// Lets \p Fd poison the mappings in a range. This leaves their pages usable.
long allowPoison(int Fd, uintptr_t Start, size_t Size);

/// Poisons pages that lie in one mapping. Returns -ENOENT if allowPoison() has
/// not covered it, and -EEXIST or -EAGAIN if a page is present.
long poison(int Fd, uintptr_t Start, size_t Size);

} // namespace backstop::os

#endif // BACKSTOP_OS_POISON_H
