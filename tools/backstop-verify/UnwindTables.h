//===- UnwindTables.h - Read .eh_frame and the exception tables -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// They give the bounds of a stripped binary's functions, and the edges from
// calls to landing pads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_UNWINDTABLES_H
#define BACKSTOP_VERIFY_UNWINDTABLES_H

#include "Binary.h"
#include "llvm/Support/Error.h"

namespace backstop::verify {

/// Fills in the Frames of \p File, whose sections have been read.
llvm::Error readUnwindTables(Binary &File);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_UNWINDTABLES_H
