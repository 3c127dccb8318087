//===- Ownership.h - Telling a child from its parent ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child inherits no alias, and can be made without fork handlers. So the
// kernel has to leave a sign in it, at which every call of the allocator looks.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_OWNERSHIP_H
#define BACKSTOP_MECHANISMS_OSCAR_OWNERSHIP_H

#include "mechanisms/oscar/Config.h"
#include "os/Memory.h"

namespace backstop::oscar {

/// Sets up the sign, and records in \p Own where it is.
void watchOwnership(Config &Own);

/// Returns false in a child until it has called claimHeap().
inline bool ownsHeap() {
  if (__builtin_expect(Parameters->OwnsHeap != nullptr, true))
    return *Parameters->OwnsHeap;
  return !Parameters->Witness ||
         os::checkMapped(Parameters->Witness, PageSize) != -ENOMEM;
}

void claimHeap();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_OWNERSHIP_H
