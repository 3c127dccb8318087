//===- Placement.h - Where a module's code lies -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Range checks and keys both rely on the layout of Region, which a linker
// script or a flag of the program's own can undo.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_PLACEMENT_H
#define BACKSTOP_MECHANISMS_XOM_PLACEMENT_H

#include "mechanisms/xom/XOMExports.h"

namespace backstop::xom {

/// Returns why the layout does not serve \p Needs, or null if it does.
const char *findLayoutError(const Region &Where, unsigned Needs);

/// Makes the holes around the code inaccessible for as long as the module is
/// loaded. Returns the cause of a failure, or null.
const char *reserveHoles(const Region &Where);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_PLACEMENT_H
