//===- PrivateOperators.h - Operators that bypass ours ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A module may call its own copy of an operator: one from a static C++ library
// that it hides, or one that -Bsymbolic binds. Such a copy does what the
// standard's default does. new[] calls new, which calls malloc, and delete[]
// calls delete, which calls free. An object that passes between that module and
// another then looks mismatched, although the program is correct.
//
// A stripped module shows no trace of the copy. What shows is that it refers to
// the function underneath and not to the operator, as every C library does too.
// So a mismatch is reported only if no module could have caused it in this way.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_PRIVATEOPERATORS_H
#define BACKSTOP_SERVICES_HEAP_PRIVATEOPERATORS_H

#include "services/heap/Allocator.h"

namespace backstop::heap {

/// Whether a correct program could have made an object with \p Made and
/// released it with \p Released. This takes the loader's lock, whose holder may
/// allocate, so no lock of the allocator's may be held.
bool mayBeCorrectMismatch(Family Made, Family Released, bool IsSized);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_PRIVATEOPERATORS_H
