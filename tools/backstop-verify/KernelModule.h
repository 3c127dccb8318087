//===- KernelModule.h - Links a module of Linux -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A module is an object file, which the kernel links as it loads it. This does
// the same to a copy, so that the checks can read it as they read a program.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_KERNELMODULE_H
#define BACKSTOP_VERIFY_KERNELMODULE_H

#include "Binary.h"
#include "llvm/Object/ELF.h"

namespace backstop::verify {

bool isKernelModule(const llvm::object::ELF64LEFile &Object);

/// Fills in Linked, Segments and Imports of \p Out. In the copy, sections and
/// symbols have their final addresses, and the relocations have been applied.
llvm::Error linkKernelModule(const llvm::object::ELF64LEFile &Object,
                             Binary &Out);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_KERNELMODULE_H
