//===- StackRestores.h - Keep reads ahead of a restore ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM can move the last read of a variable-length array past the instruction
// that releases it. Unprotected code gets away with that unless a signal
// arrives, but Backstop's checks and stubs write just below the stack pointer.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_STACKRESTORES_H
#define BACKSTOP_SUPPORT_STACKRESTORES_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop {

/// Puts a barrier, which emits no code, before each llvm.stackrestore.
void fenceStackRestores(llvm::Module &M);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_STACKRESTORES_H
