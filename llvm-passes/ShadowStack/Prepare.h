//===- Prepare.h - Ready a module for the shadow stack --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The changes to the IR that the machine pass depends on. They are made as code
// generation starts, so that they see the module as LTO has left it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_PREPARE_H
#define BACKSTOP_SHADOWSTACK_PREPARE_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop::shadowstack {

/// Withdraws the claims that the object's notes could no longer make.
void amendNotes(llvm::Module &M);

void prepareModule(llvm::Module &M);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_PREPARE_H
