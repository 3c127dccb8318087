//===- EarlyClaim.h - Addresses to take before the heap does ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static libc allocates before .preinit_array runs. An allocator that maps
// memory then could be given addresses that a mechanism is about to reserve.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_EARLYCLAIM_H
#define BACKSTOP_CORE_EARLYCLAIM_H

namespace backstop {

/// An allocator calls this before its first mapping. It does nothing, unless a
/// mechanism of a static executable overrides it. \p Envp is as for
/// initCommon().
void claimAddresses(char **Envp);

} // namespace backstop

#endif // BACKSTOP_CORE_EARLYCLAIM_H
