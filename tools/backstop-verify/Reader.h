//===- Reader.h - Read an ELF file ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The file is not trusted. Whatever is damaged or foreign is an error, so that
// nothing later has to doubt a Binary's ranges.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_READER_H
#define BACKSTOP_VERIFY_READER_H

#include "Binary.h"
#include "llvm/Support/Error.h"

namespace backstop::verify {

/// The result refers to \p Contents, which must be aligned to 8 bytes.
llvm::Expected<Binary> readBinary(llvm::StringRef Contents);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_READER_H
