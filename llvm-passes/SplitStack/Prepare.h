//===- Prepare.h - Ready a module for the split stack ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_PREPARE_H
#define BACKSTOP_SPLITSTACK_PREPARE_H

namespace llvm {
class Module;
} // namespace llvm

namespace backstop::splitstack {

/// Settles which functions are protected, and rewrites what could not work in
/// them.
void prepareModule(llvm::Module &M);

/// Adds the entries and thunks. No calls may be added after this.
void prepareCalls(llvm::Module &M);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_PREPARE_H
