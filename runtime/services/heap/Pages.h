//===- Pages.h - Memory from the kernel -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The allocators share these operations. Any of them may be refused at any
// time: a program can lock its memory or enter a sandbox long after start-up.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_PAGES_H
#define BACKSTOP_SERVICES_HEAP_PAGES_H

#include "base/Base.h"

namespace backstop::heap {

/// Maps zeroed, private pages, at \p Hint if that is free. Returns 0 on
/// failure.
uintptr_t mapPages(size_t Size, uintptr_t Hint = 0);
void unmapPages(uintptr_t Start, size_t Size);

/// Replaces pages with an inaccessible mapping that holds no memory.
bool revokePages(uintptr_t Start, size_t Size);

/// Gives back the memory of private pages, which then read as zero.
bool releasePages(uintptr_t Start, size_t Size);

/// Gives back what other mechanisms keep for stacks in a range that no object
/// uses. Any object may have been a fibre's or a signal handler's stack.
void forgetStacks(uintptr_t Start, size_t Size);

/// Faults pages in with one call, if the kernel can.
void populatePages(uintptr_t Start, size_t Size);

/// Faults in shared memory, of which the kernel then maps many pages at once.
void populateSharedPages(uintptr_t Start, size_t Size);

/// Makes pages inaccessible without splitting their mapping, if the kernel can.
/// Under gdb (Debugger.h) it does so only if \p AreMappingsShort.
bool installMarkers(uintptr_t Start, size_t Size,
                    bool AreMappingsShort = false);
bool removeMarkers(uintptr_t Start, size_t Size);

/// Returns vm.max_map_count, or the kernel's default if it cannot be read.
size_t mappingLimit();

/// Returns RLIMIT_AS, which is all ones if there is no limit.
size_t addressSpaceLimit();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_PAGES_H
