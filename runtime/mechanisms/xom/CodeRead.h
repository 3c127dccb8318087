//===- CodeRead.h - The report of a read of code ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Range checks and faults by key end in the same report.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_CODEREAD_H
#define BACKSTOP_MECHANISMS_XOM_CODEREAD_H

#include "core/Unwind.h"
#include "mechanisms/xom/XOMExports.h"

namespace backstop::xom {

/// Returns if the read may go ahead. \p OnRead is not Response::Trap.
void reportRead(uintptr_t Address, Response OnRead, const Frame &Reader);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_CODEREAD_H
