//===- Retry.h - Trying a failed allocation again ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_RETRY_H
#define BACKSTOP_MECHANISMS_OSCAR_RETRY_H

#include "mechanisms/oscar/SubheapTable.h"

namespace backstop::oscar {

/// Gives back the addresses of all subheaps that hold no object, and returns
/// whether there were any. No lock may be held.
bool unmapUnused();

/// Deals with the thread's latest shortage, for the \p Attempt-th time in one
/// allocation. Returns whether to try again, or stops the program. No lock may
/// be held.
bool overcomeShortage(unsigned Attempt);

/// Calls \p Try, which allocates with the lock of \p Owner held, until it gives
/// an object or the shortage cannot be overcome. Returns the address, or 0.
template <typename Function>
uintptr_t allocateIn(Subheap &Owner, Function Try) {
  for (unsigned Attempt = 0;; ++Attempt) {
    {
      const LockedSubheap Locked(Owner);
      if (const Object New = Try())
        return New.start();
    }
    if (!overcomeShortage(Attempt))
      break;
  }
  errno = ENOMEM;
  return 0;
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_RETRY_H
