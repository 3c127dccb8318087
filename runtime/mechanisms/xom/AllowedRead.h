//===- AllowedRead.h - Faults of reads that were allowed --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A read that a range check has let pass goes on to fault on the protection
// key. These functions recognise that fault, so that the read is not reported
// twice.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_ALLOWEDREAD_H
#define BACKSTOP_MECHANISMS_XOM_ALLOWEDREAD_H

#include "core/Unwind.h"
#include "mechanisms/xom/XOMExports.h"

namespace backstop::xom {

/// Notes that a check by \p Checker has let a read of \p Address pass.
void noteAllowedRead(uintptr_t Address, const Frame &Checker);

/// Whether a fault at \p Address belongs to that read. \p OnRead is the
/// response of the module that was read.
bool wasAllowed(uintptr_t Address, Response OnRead, const Frame &Reader);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_ALLOWEDREAD_H
