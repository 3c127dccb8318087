//===- Pardon.h - One response to a read that is stopped twice --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A read that a range check has let pass goes on to fault on the key. These
// functions recognise that fault, so that it is not reported or asked about.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_PARDON_H
#define BACKSTOP_MECHANISMS_XOM_PARDON_H

#include "core/Unwind.h"
#include "mechanisms/xom/Interface.h"

namespace backstop::xom {

/// Notes that a check by \p Checker has let a read of \p Address pass.
void pardon(uintptr_t Address, const Frame &Checker);

/// Whether a fault at \p Address belongs to that read. \p OnRead is the
/// response of the module that was read.
bool isPardoned(uintptr_t Address, Response OnRead, const Frame &Reader);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_PARDON_H
