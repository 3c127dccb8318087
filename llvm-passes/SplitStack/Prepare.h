//===- Prepare.h - Ready a module for the split stack ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_PREPARE_H
#define BACKSTOP_SPLITSTACK_PREPARE_H

namespace llvm {
class ModulePass;
} // namespace llvm

namespace backstop::splitstack {

/// Settles which functions are protected, and rewrites what could not work in
/// them. It runs before the other mechanisms' preparation.
llvm::ModulePass *createPreparePass();

/// Runs after it, when no more calls are added.
llvm::ModulePass *createEntriesPass();

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_PREPARE_H
